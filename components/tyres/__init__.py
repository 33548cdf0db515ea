"""Tyres: their steady forces, and the carcass through which those reach a wheel."""
