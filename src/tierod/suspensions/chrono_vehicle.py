"""Solves the suspensions of a Chrono vehicle, and sums up its body."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tierod.errors import InputError
from tierod.model.model import Model
from tierod.suspensions.entries import Section
from tierod.suspensions.fit import Maps
from tierod.suspensions.links import Link, link_of
from tierod.suspensions.rig import Rig
from tierod.suspensions.templates import declare_axle
from tierod.suspensions.vehicle import GRAVITY, NOTHING, Inertia, MountedAxle, body_settings, ride_travels

Files = Mapping[str, Section]  # By the names that the vehicle's file gives them.


def solve_vehicle(vehicle: Section, named: Files, gears: Sequence[Model]) -> dict[str, Any]:
    """The settings of the SpatialVehicle, each tyre's static load, and what the user should know."""
    links = [link_of(gear) for gear in gears]
    chassis = _chassis(named[vehicle["Chassis"].text("Input File")])
    chassis = sum((Inertia.of(mass, at, np.diag(own)) for _, masses in links for mass, at, own, _ in masses), chassis)
    axles, steered_by = [], []
    for entry in vehicle.sections("Axles"):
        gear = entry.number("Steering Index", -1)
        if gear not in range(-1, len(gears)):
            raise entry.fault("Steering Index", f"that of one of the {len(gears)} gears, counted from 0")
        axles.append(_axle(entry, named, links[int(gear)][0] if gear >= 0 else None))
        steered_by.append(int(gear) + 1 if axles[-1].rig.link else 0)
    travels = ride_travels(chassis, axles, vehicle.place)
    settings, loads, notes = body_settings(chassis, axles, travels), [], []
    for number, (axle, travel) in enumerate(zip(axles, travels, strict=True), 1):
        lock = axle.rig.lock(travel) if axle.rig.link else (0.0, 0.0)
        maps = axle.rig.maps(travel, lock)
        settings |= of_axle(number, axle.settings(travel, maps)) | {f"steered_by_{number}": steered_by[number - 1]}
        loads.append(float(axle.rig.wheel_force(travel) + GRAVITY * axle.unsprung_mass(travel)) / len(axle.rims))
        notes += [f"axle {number}: {note}" for note in shortfalls(axle.rig, maps)]
    return {"settings": settings, "loads": loads, "notes": notes}


def of_axle(number: int, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A Suspension's settings by their names in the vehicle."""
    options = "form", "beam", "degree", "maps_bar", "spring_points", "damper_points", "stop_points"
    return {
        f"{name}_{number}" if name in options else f"suspension_{number}_{name}": value
        for name, value in settings.items()
    }


def shortfalls(rig: Rig, maps: Maps) -> Iterator[str]:
    if rig.solver.is_redundant:
        yield "rigid links would not let it roll freely, so they give way equally, as soft bushes do"
    if any("Map Data" in rig.axle.file[part] for part in ("Spring", "Shock")):
        yield "the damper's map counts as it is at ride height, over the whole travel"
    if maps.error > 1e-4:
        yield f"the maps miss the linkage by up to {maps.error * 1e3:.2g} mm or mrad"
    if rig.link and (ends := maps.settings["link_range"]) != sorted(rig.link(end).travel for end in (-1.0, 1.0)):
        followed = f"from {ends[0]:.3g} to {ends[1]:.3g} m"
        yield f"the linkage nears a dead point, so the wheels follow link_travel only {followed}"


def _chassis(file: Section) -> Inertia:
    if (template := file.text("Template")) != "RigidChassis":
        raise InputError(f"{file.place}: the chassis template {template} is not supported; RigidChassis is")
    total = NOTHING
    for part in file.sections("Components"):
        part.allow("Centroidal Frame", "Mass", "Moments of Inertia", "Products of Inertia", "Void")
        frame, own = part["Centroidal Frame"], np.diag(part.moments())
        if "Products of Inertia" in part:
            own[[0, 0, 1], [1, 2, 2]] = own[[1, 2, 2], [0, 0, 1]] = part.vector("Products of Inertia")
        axes = frame.orientation()
        inertia = Inertia.of(part.size("Mass"), frame.point("Location"), axes @ own @ axes.T)
        total += inertia * (-1 if part.flag("Void") else 1)
    if total.mass <= 0:
        raise InputError(f"{file.at('Components')} have a mass of {total.mass:g} kg, but must have more than 0")
    return total


def _axle(entry: Section, named: Files, link: Link | None) -> MountedAxle:
    def file(key: str) -> Section:
        return named[entry.text(f"{key} Input File")]

    axle = declare_axle(file("Suspension"), entry.point("Suspension Location"), link is not None)
    bar = file("Antirollbar") if "Antirollbar Input File" in entry else None
    if bar:
        axle.add_bar(bar, entry.point("Antirollbar Location"))
    places = (" Inside", " Outside") if "Wheel Separation" in entry else ("",)
    left, right = ([file(f"{side}{place} Wheel") for place in places] for side in ("Left", "Right"))
    if [(rim.size("Mass"), *rim.moments()) for rim in left] != [(rim.size("Mass"), *rim.moments()) for rim in right]:
        raise InputError(f"{entry.place}: the left and the right wheels differ in mass or inertia, but must be alike")
    return MountedAxle(Rig(axle, link), left, entry.size("Wheel Separation", 0), bar)
