"""The systems that ship with tierod, one folder each. Installed as tierod.systems."""
