"""The commands flow."""
