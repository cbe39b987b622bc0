"""Evidence in, verdicts and scores out. No clock, network or model."""
