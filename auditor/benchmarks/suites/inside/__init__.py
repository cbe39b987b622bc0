"""Programs that run in a task's sandbox."""
