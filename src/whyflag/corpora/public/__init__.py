"""Readers for the public corpora, which live outside the package."""
