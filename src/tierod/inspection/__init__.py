"""The incoming inspection of anyone's FMI 2.0 FMU or SSP."""
