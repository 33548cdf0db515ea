"""System Structure and Parameterization: reading, flattening and writing."""
