"""Telling the words that give a forgotten fact away, and those that a person asks to have left out."""
