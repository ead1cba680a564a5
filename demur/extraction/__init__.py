"""From chat turns to statements."""
