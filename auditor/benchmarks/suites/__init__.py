"""Folders of tasks: openclawbench's, Harbor's and our own."""
