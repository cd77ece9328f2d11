"""Scores systems on a corpus: their labels, and their explanations."""
