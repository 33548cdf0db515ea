"""Tables of signals: results, logs and lookup tables, and their files."""
