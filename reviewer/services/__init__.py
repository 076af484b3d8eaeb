"""One function for each thing that a user does. The window, command line and API call these."""
