"""A person at a table.

A `visit.Visit` is one person's stay, from lobby to rematch, and a `desk.Desk` turns what they type
into moves and orders. Two fronts show the same desk: `screen` fills the terminal, and `plain` goes
line by line. Only `screen` imports prompt_toolkit; all else makes text.
"""
