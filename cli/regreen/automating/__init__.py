"""`regreen plan` and `regreen ci`."""
