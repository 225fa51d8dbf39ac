"""The catalogues' tool, and the tests of all that differs from one language to another."""
