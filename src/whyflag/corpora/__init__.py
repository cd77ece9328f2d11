"""Readers for users' files and for the public corpora."""
