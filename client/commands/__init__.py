"""One module for each command, with `configure(parser)` and `run(args)`."""

EXIT_USAGE = 2
