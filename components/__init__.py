"""Chassis physics. Each class here builds, by its name, into an FMU."""
