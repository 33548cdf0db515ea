"""Runs a packed system with nothing but FMPy: python fmpy_only.py car.ssp"""

import sys

from fmpy.ssp.simulation import simulate_ssp

result = simulate_ssp(sys.argv[1], stop_time=3.0, step_size=0.001)
print(f"peak yaw rate: {abs(result['yaw_rate']).max():.4f} rad/s")
