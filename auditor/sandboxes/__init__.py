"""Where the agent's commands run."""
