"""From typed words to moves and actions."""
