"""Runs a network of FMUs: a planner orders the calls, and one compiled loop makes them."""
