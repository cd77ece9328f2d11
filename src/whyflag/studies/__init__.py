"""Evaluations, audits, and the reproduction of published tables."""
