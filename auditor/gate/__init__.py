"""Checks a saved run."""
