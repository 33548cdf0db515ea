"""Wheel brakes that truly stick."""
