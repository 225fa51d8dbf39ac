"""The protocol of docs/protocol.md, with no sockets, files or clock."""
