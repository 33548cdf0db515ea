"""`tierod linearize` and `tierod bode`: linear models and frequency responses."""
