"""One small reader for each transcript format."""
