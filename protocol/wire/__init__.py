"""Envelopes: frames, signed entries and log records. This is all that a relay needs to know."""
