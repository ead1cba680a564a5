"""Statements from what the tagger marks in a turn."""
