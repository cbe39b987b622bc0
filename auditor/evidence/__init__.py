"""The typed records that every other part shares."""
