"""Plain FMPy as an importer, in a process of its own: `python_importer.py JOBS.json RESULTS.json`.

A job has the `folder` of an unpacked FMU and `rows` of inputs. All FMUs are alive at once, and step in turn.
"""

import json
import sys
from pathlib import Path

from fmpy import read_model_description
from fmpy.fmi2 import FMU2Slave

START, STEP = 0.995, 1.3e-3


class Player:
    def __init__(self, folder, rows):
        description = read_model_description(folder, validate=False)
        self.rows, self.variables = rows, {each.name: each for each in description.modelVariables}
        self.outputs = [name for name, each in self.variables.items() if each.causality == "output"]
        identifier = description.coSimulation.modelIdentifier
        self.slave = FMU2Slave(guid=description.guid, unzipDirectory=folder, modelIdentifier=identifier)
        self.slave.instantiate()

    def call(self, verb, name, *values):
        variable = self.variables[name]
        function = getattr(self.slave, verb + variable.type.replace("Enumeration", "Integer"))
        return function([variable.valueReference], *values)

    def advance(self, row):
        """Initialises with the first row, and steps with each later one. Gives the outputs."""
        if not row:
            self.slave.setupExperiment(startTime=START)
            self.slave.enterInitializationMode()
        for name, value in self.rows[row].items():
            self.call("set", name, [value])
        self.slave.doStep(START + (row - 1) * STEP, STEP) if row else self.slave.exitInitializationMode()
        return {name: float(self.call("get", name)[0]) for name in self.outputs}


def play(jobs):
    """For each job its rows of outputs: `straight` through, and after a restore, a deserialisation and a reset."""
    players = {name: Player(**job) for name, job in jobs.items()}
    (count,) = {len(each.rows) for each in players.values()}
    half, results = count // 2, {name: {} for name in players}

    def advance(label, rows):
        for row in rows:
            for name, player in players.items():
                results[name].setdefault(label, []).append(player.advance(row))

    slaves = [each.slave for each in players.values()]
    advance("straight", range(half))
    states = [slave.getFMUstate() for slave in slaves]
    serialised = [slave.serializeFMUstate(state) for slave, state in zip(slaves, states, strict=True)]
    advance("straight", range(half, count))
    copies = [slave.deSerializeFMUstate(each) for slave, each in zip(slaves, serialised, strict=True)]
    for label, saved in (("restored", states), ("deserialised", copies)):
        for slave, state in zip(slaves, saved, strict=True):
            slave.setFMUstate(state)
            slave.freeFMUstate(state)
        advance(label, range(half, count))
    for slave in slaves:
        slave.reset()
    advance("reset", range(half))
    for slave in slaves:
        slave.terminate()
        slave.freeInstance()
    return results


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(play(json.loads(Path(sys.argv[1]).read_text()))))
