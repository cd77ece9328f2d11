"""The steps of a decision: the verdict of the model, what rules make of it, and the reason."""
