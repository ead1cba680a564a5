"""Ways in other than Python. They use the public API alone."""
