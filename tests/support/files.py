"""Where the repository and the released files are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests" / "released" / "1"
