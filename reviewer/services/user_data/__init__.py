"""What belongs to the user and the installation, not to one workspace."""
