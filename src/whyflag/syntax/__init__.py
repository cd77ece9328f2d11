"""Dependency trees, their file formats, and the parser."""
