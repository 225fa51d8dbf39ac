"""A fault simulation of the real seats, referee and relay table, with no sockets or clock."""
