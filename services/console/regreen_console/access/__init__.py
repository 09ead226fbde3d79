"""Who is asking, and what they may do. Everything is closed that is not named as open."""
