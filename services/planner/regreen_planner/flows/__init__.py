"""The flows for issues, reviews and commands: a desk each, making the same plans as a red run does."""
