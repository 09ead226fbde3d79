"""Show and steer: pages, REST and MCP over one implementation."""
