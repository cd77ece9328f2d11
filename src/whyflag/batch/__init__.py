"""Runs the detector over files of posts."""
