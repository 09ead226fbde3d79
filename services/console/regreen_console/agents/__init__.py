"""MCP, for coding agents. No tool decides an approval or writes the result of a check."""
