"""A transcript in, judged claims out. No clock, network or model."""
