"""The review flow."""
