"""The REST API, over the same readings and actions as the pages."""
