"""`tierod study`: the steering modes of a multi-axle vehicle, compared."""
