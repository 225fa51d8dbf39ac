"""Files on this machine: seat files, logs, and where they are."""
