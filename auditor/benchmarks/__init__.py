"""Suites, scenarios and watches: three more kinds of work on the parts that an audit uses."""
