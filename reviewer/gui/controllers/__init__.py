"""What the commands do, grouped by the user's task."""
