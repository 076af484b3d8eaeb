"""The parts of the main window. They show the browse state, and change cases only by command."""
