"""The one way to run an agent, for audits, suites, scenarios and watches alike."""
