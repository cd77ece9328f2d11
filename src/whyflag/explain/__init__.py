"""Attributions: a score for each word, from any classifier."""
