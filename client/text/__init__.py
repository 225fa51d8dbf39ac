"""Words for results and lessons, and text measured and wrapped for a terminal."""
