"""Values without I/O, shared by every other layer."""
