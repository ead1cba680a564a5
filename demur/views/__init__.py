"""What people and tools see of a memory: graphs, the explorer and notebook widgets."""
