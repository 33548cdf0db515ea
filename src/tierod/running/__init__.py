"""`tierod run` and `tierod.Simulation`."""
