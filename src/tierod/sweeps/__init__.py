"""`tierod sweep`: many runs of one target, on all cores or a cluster."""
