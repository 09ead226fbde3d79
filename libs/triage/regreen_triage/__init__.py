"""What kind an issue is, which earlier ones it repeats, and what answers it."""
