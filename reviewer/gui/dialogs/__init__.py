"""Dialogs. They take values and narrow callables, never the workspace."""
