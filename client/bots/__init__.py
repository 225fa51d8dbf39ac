"""Loading bots, guarding against their faults, seating them, and the arena."""
