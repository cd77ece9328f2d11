"""Trains the dependency parser from a treebank."""
