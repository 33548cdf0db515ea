"""The steer-by-wire actuator, its parts, and the handwheel unit that commands it."""
