"""`regreen diagnose`."""
