"""The console's pages, rendered on the server."""
