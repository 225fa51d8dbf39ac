"""A frozen snapshot of the table, which is all that a page may read, and what follows from it."""
