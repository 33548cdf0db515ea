"""One traced routine as a C function, which skips the side of a `where` that is not taken."""

from collections.abc import Iterator

import casadi as ca

from tierod.export.operations import read_operations
from tierod.export.schedule import Assignment, Block, schedule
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
    outliving: dict[str, None] = {}  # Values that a branch gives are declared ahead of it.

    def spell(number: int) -> str:
        code, operands, datum = operations[number]
        if operands:
            return f"t{number}"
        return f"v[{datum}]" if code == ca.OP_INPUT else c_number(datum)

    def statements(block: Block, indent: str = "") -> Iterator[str]:
        for statement in block:
            if isinstance(statement, Assignment):
                target = spell(statement.target)
                value = _FORMATS[operations[statement.target].code].format(*map(spell, statement.operands))
                if indent:
                    outliving[target] = None
                yield f"{indent or 'const double '}{target} = {value};"
                continue
            yield f"{indent}if ({spell(statement.condition)} != 0) {{ KEEP_BRANCH"
            yield from statements(statement.if_true, indent + "    ")
            yield f"{indent}}} else {{"
            yield from statements(statement.if_false, indent + "    ")
            yield f"{indent}}}"

    body = list(statements(schedule(operations, results.values())))
    declarations = [f"double {target} = 0;" for target in outliving]
    stores = _stores({place: spell(number) for place, number in results.items()})
    return "\n    ".join([f"static void {name}(double *v) {{", "(void)v;", *declarations, *body, *stores]) + "\n}"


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
