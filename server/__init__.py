"""The relay and its discovery replies. It knows envelopes, never the rules."""
