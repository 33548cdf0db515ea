"""A system that is ready to run: its FMUs, their links and start values, and the table that drives it."""
