"""The vehicle that the subsystems move."""
