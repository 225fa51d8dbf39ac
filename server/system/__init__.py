"""All that differs between Linux, macOS and Windows. No other module asks which one it runs on.

The client uses this package too. It lies under the server because that is the lowest layer that
may do I/O.
"""
