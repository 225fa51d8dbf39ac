"""A seat or a spectator at one table. Every entry is saved, and then sent."""
