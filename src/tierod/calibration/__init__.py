"""`tierod fit`: the parameter values that bring a model closest to a log."""
