"""The parts of the main window. They show the session, and ask for changes by command."""
