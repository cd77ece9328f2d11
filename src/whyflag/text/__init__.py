"""Posts, their words, and the plain spelling behind a disguise."""
