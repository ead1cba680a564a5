"""The use cases: the only place where extraction, adjudication, the graph and recall meet."""
