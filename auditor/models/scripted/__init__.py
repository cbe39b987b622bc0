"""Calibration models of known behaviour. They see only what a model sees, and their commands really run."""
