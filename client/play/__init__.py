"""A person's game, with no terminal: the controller, house bots and a local host."""
