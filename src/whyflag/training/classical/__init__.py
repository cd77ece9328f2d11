"""Models that scikit-learn fits in seconds, and models that are made of other models."""
