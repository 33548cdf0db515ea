"""The C compiler, the platforms it builds for, and the cache of what it has built."""
