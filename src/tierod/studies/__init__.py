"""What sweeps, fits and linear models run on."""
