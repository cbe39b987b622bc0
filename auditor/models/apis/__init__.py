"""The APIs that servers speak. Each module turns the chat format into its API's request, and the reply back."""
