"""`tierod compare`, and the assertions of the pytest fixture."""
