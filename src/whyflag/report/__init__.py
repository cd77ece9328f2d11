"""Shows and saves decisions."""
