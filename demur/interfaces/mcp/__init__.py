"""`demur mcp`: the tools, served over the Model Context Protocol."""
