"""A controller in Python steers steer_by_wire_car to a yaw rate, through the car's actuator."""

import tierod

WANTED = 0.15  # rad/s
PERIOD = 0.01  # s
PROPORTIONAL, INTEGRAL = 0.01, 0.15  # m of travel for each rad/s, and for each rad

with tierod.Simulation("steer_by_wire_car", set={"manoeuvre.speed": "70km/h"}) as car:
    summed = 0.0
    for _ in range(300):
        error = WANTED - car.get("yaw_rate")
        summed += error * PERIOD
        # The variable ratio drives this input. Setting it cuts that connection.
        car.set("actuator.travel_demand", PROPORTIONAL * error + INTEGRAL * summed)
        car.advance(PERIOD)
    yaw_rate, travel = car.get("yaw_rate"), car.get("actuator.link_travel")

print(f"{yaw_rate:.4f} rad/s with {1000 * travel:.2f} mm of rack travel")
