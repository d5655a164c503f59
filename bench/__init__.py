"""Runs Pharos beside its peers, and prints Markdown tables of the medians."""
