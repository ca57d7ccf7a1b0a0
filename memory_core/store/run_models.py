"""Comparisons and evaluations."""
