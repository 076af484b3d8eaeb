"""The parts of the main window. They show the desk, and ask for changes by command."""
