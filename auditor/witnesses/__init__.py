"""What the machine shows, kept out of the agent's reach."""
