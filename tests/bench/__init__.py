"""The benchmark: `python -m tests.bench`. No test times anything."""
