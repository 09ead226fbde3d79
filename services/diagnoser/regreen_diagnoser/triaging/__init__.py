"""The diagnoser's side of triaging."""
