"""Locks, seeds, commitments, tosses and the deal: the mathematics, with no table around it."""
