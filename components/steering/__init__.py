"""Steering gears, and what lies between them and the road."""
