"""The referee, and all that it needs to turn a table's entries into a game."""
