"""Makes pictures of the full screen, as text and as PNG. See docs/development.md."""
