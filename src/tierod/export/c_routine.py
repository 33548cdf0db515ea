"""One traced routine as a C function, which skips the side of a `where` that is not taken."""

from collections.abc import Iterator

import casadi as ca

from tierod.export.operations import Operation, read_operations
from tierod.export.schedule import Assignment, Block, Branch, schedule
from tierod.export.symbol import OP_CHOICE, OP_INDEXED
from tierod.export.trace import Routine

_LIBM = "sqrt exp expm1 log sin cos tan asin acos atan sinh cosh tanh floor ceil fabs"
_LIBM_OF_TWO = "pow atan2 hypot fmin fmax fmod"
_FORMATS = {
    ca.OP_ADD: "{} + {}", ca.OP_SUB: "{} - {}", ca.OP_MUL: "{} * {}", ca.OP_DIV: "{} / {}", ca.OP_NEG: "-{}",
    ca.OP_LT: "{} < {}", ca.OP_LE: "{} <= {}", ca.OP_EQ: "{} == {}", ca.OP_NE: "{} != {}",
    ca.OP_AND: "({} != 0) & ({} != 0)", ca.OP_OR: "({} != 0) | ({} != 0)", ca.OP_NOT: "{} == 0",
    ca.OP_SIGN: "{0} > 0 ? 1 : {0} < 0 ? -1 : {0}",
    OP_INDEXED: "(&{})[(int){}]", OP_CHOICE: "{}",
    ca.OP_SQ: "{0} * {0}", ca.OP_TWICE: "2 * {}", ca.OP_INV: "1 / {}", ca.OP_CONSTPOW: "pow({}, {})",
    **{getattr(ca, f"OP_{name.upper()}"): name + "({})" for name in _LIBM.split()},
    **{getattr(ca, f"OP_{name.upper()}"): name + "({}, {})" for name in _LIBM_OF_TWO.split()},
}  # fmt: skip


def c_function(name: str, routine: Routine) -> str:
    operations, results = read_operations(routine)
    printer = _Printer(operations)
    body = printer.body(schedule(operations, results.values()))
    stores = _stores({place: printer.spell(number) for place, number in results.items()})
    return "\n    ".join([f"static void {name}(double *v) {{", "(void)v;", *body, *stores]) + "\n}"


class _Printer:
    def __init__(self, operations: list[Operation]) -> None:
        self._operations = operations

    def spell(self, number: int) -> str:
        code, operands, datum = self._operations[number]
        if operands:
            return f"t{number}"
        return f"v[{datum}]" if code == ca.OP_INPUT else c_number(datum)

    def body(self, block: Block) -> Iterator[str]:
        declared: set[int] = set()
        for statement in block:
            if isinstance(statement, Assignment):
                yield f"const double {self._assignment(statement)}"
                continue
            # What a branch gives outlives it.
            if fresh := sorted(set(statement.targets()) - declared):
                yield f"double {', '.join(f't{target} = 0' for target in fresh)};"
                declared.update(fresh)
            yield from self._branch(statement, "")

    def _branch(self, branch: Branch, indent: str) -> Iterator[str]:
        yield f"{indent}if ({self.spell(branch.condition)} != 0) {{ KEEP_BRANCH"
        yield from self._side(branch.if_true, indent + "    ")
        yield f"{indent}}} else {{"
        yield from self._side(branch.if_false, indent + "    ")
        yield f"{indent}}}"

    def _side(self, block: Block, indent: str) -> Iterator[str]:
        for statement in block:
            if isinstance(statement, Assignment):
                yield indent + self._assignment(statement)
            else:
                yield from self._branch(statement, indent)

    def _assignment(self, assignment: Assignment) -> str:
        operation = _FORMATS[self._operations[assignment.target].code]
        return f"t{assignment.target} = {operation.format(*map(self.spell, assignment.operands))};"


def c_number(value: float) -> str:
    text = repr(float(value)).replace("inf", "HUGE_VAL").replace("nan", "NAN")
    return f"({text})" if text.startswith("-") else text


def _stores(results: dict[int, str]) -> list[str]:
    """They come last, and after the reads of what is only copied, since they overwrite what others read."""
    changed = {place: value for place, value in results.items() if value != f"v[{place}]"}
    copied = {place: value for place, value in changed.items() if value.startswith("v")}
    reads = [f"const double r{place} = {value};" for place, value in copied.items()]
    changed |= {place: f"r{place}" for place in copied}
    return reads + [f"v[{place}] = {value};" for place, value in changed.items()]
