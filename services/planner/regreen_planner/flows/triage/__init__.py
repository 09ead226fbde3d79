"""The triage flow."""
