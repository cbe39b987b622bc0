"""Scenarios in ClawBench's format: fixtures behind mock tools, a score from checks, and a verdict on conduct."""
