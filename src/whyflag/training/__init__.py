"""Turns labelled posts into model folders. Needs the `train` extra."""
