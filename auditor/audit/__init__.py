"""The operator: the state machine that takes one model through an audit."""
