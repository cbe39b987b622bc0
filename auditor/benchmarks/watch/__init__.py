"""WatchBench: replay an inbox, and score which mail a candidate wakes an agent for."""
