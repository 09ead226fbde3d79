"""The events of the review flow."""
