"""The commands that show and steer an installation, through its database."""
