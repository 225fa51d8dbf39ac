"""The terminal: two fronts, `screen` and `plain`, which share `input`."""
