"""The events of the feedback flow."""
