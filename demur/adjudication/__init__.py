"""The fold from a record to beliefs and conflicts. Pure: the judge is handed in."""
