"""Unix sockets, the only way in or out of a sandbox."""
