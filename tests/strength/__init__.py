"""Measuring the bots against their targets: `python -m tests.strength`."""
