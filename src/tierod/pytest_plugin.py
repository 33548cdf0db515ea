"""System tests in pytest."""
