"""Ways of keeping slow work off the window's thread."""
