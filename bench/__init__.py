"""Benchmarks, which `scripts/bench` runs. They are no tests."""
