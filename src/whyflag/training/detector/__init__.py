"""Trains the encoder classifier: the embedded model, or one on a user's posts."""
