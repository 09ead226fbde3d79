"""The events of each flow, beside those that all share."""
