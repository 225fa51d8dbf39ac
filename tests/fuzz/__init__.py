"""Seeded fuzzing of every parser, and of the referee behind them."""
