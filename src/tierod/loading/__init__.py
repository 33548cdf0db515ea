"""From what a user names, sets, replaces and feeds in, to a model or a network."""
