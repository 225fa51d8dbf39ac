"""One player's side of the protocol: its secrets, and what it signs."""
