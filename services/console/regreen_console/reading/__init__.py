"""What the pages, REST, MCP and the command line show: plain functions of a store, which return typed views."""
