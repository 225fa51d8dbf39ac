"""Sessions, storage, the terminal client, bots and the command line."""
