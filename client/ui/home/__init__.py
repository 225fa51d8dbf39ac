"""The home menu and all that it leads to, the same for both fronts."""
