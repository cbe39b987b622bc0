"""What people read: terminal, Markdown and HTML."""
