"""The diagnoser's side of reviewing."""
