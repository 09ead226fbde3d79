"""The rules flow."""
