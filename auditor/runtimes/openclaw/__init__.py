"""Real OpenClaw: one private gateway for a whole audit, driven over RPC."""
