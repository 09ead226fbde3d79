"""The events of the commands flow."""
