"""From hardpoints or a K&C table to the maps of an axle."""
