"""Who runs the agent's loop."""
