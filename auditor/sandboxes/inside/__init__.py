"""Scripts that run in a sandbox, on its own Python (3.9 or later), with the standard library alone."""
