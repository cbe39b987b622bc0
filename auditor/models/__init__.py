"""The recording endpoint and the models behind it."""
