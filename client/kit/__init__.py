"""The kit for bot authors: load a strategy, run it apart from the keys, and survive its faults."""
