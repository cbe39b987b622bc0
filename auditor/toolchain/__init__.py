"""Finds or installs the programs that an audit needs."""
