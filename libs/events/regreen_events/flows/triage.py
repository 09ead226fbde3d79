"""The events of the triage flow."""
