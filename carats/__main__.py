"""`python -m carats`."""

import sys

# Inside a clone this runs without pip, which would have checked.
if sys.version_info < (3, 11):  # noqa: UP036
    print("carats: this Python is too old. Install 3.11 or later from python.org", file=sys.stderr)
    sys.exit(2)

from carats.client.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
