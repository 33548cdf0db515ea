"""The standard driving tests, on any system that has the parts they need."""
