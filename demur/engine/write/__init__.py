"""The calls that store what was said, and the one pipeline that they share."""
