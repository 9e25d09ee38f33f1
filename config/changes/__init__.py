"""Old settings against new, and settings against a live cluster. Everything here is a pure function."""
