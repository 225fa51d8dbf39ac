"""Reaching a relay: addresses, discovery, the connection and reconnection."""
