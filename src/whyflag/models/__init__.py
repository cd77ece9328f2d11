"""Classifiers at run time, and the folders that hold them. Nothing here imports torch."""
