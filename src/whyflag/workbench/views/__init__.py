"""One module for each view, with the actions that it offers."""
