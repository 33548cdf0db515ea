"""A traced model and the FMI runtime as one ISO C file."""

import math
from collections.abc import Iterable, Iterator
from importlib.resources import files

import casadi as ca

from tierod.export.trace import Routine, Trace
from tierod.model.kernel import MAX_TICKS
from tierod.model.model import Model, start_values
from tierod.model.variable import Variable

_LIBM = "sqrt exp expm1 log sin cos tan asin acos atan sinh cosh tanh floor ceil fabs"
_FORMATS = {
    ca.OP_ADD: "{} + {}", ca.OP_SUB: "{} - {}", ca.OP_MUL: "{} * {}", ca.OP_DIV: "{} / {}", ca.OP_NEG: "-{}",
    ca.OP_LT: "{} < {}", ca.OP_LE: "{} <= {}", ca.OP_EQ: "{} == {}", ca.OP_NE: "{} != {}",
    ca.OP_AND: "({} != 0) & ({} != 0)", ca.OP_OR: "({} != 0) | ({} != 0)", ca.OP_NOT: "{} == 0",
    ca.OP_IF_ELSE_ZERO: "{} != 0 ? {} : 0", ca.OP_SIGN: "{0} > 0 ? 1 : {0} < 0 ? -1 : {0}",
    ca.OP_SQ: "{0} * {0}", ca.OP_TWICE: "2 * {}", ca.OP_INV: "1 / {}", ca.OP_CONSTPOW: "pow({}, {})",
    **{getattr(ca, f"OP_{name.upper()}"): name + "({})" for name in _LIBM.split()},
    **{getattr(ca, f"OP_{name.upper()}"): name + "({}, {})" for name in ("pow", "atan2", "hypot", "fmin", "fmax")},
}  # fmt: skip


def c_source(model: Model, trace: Trace, guid: str) -> str:
    sizes = {section.upper(): offset for section, offset in trace.offsets.items()}
    sizes |= {"SIZE": trace.size, "VARIABLE_COUNT": len(model.variables), "STATE_COUNT": len(trace.states)}
    sizes |= {"REQUIREMENT_COUNT": len(trace.requirements), "MAX_TICKS": MAX_TICKS}
    starts = start_values(model.variables)
    generated = [
        f"#define GUID {_text(guid)}",
        "enum { " + ", ".join(f"{name} = {value}" for name, value in sizes.items()) + " };",
        _table("Variable variables[]", (_variable(each, starts[each.name]) for each in model.variables)),
        _table("char *const state_names[]", map(_text, trace.states), "0"),
        _table("char *const messages[][2]", (_braces(*map(_text, rule.words)) for rule in trace.requirements)),
        *(_function(name, routine) for name, routine in trace.routines.items()),
    ]
    runtime = files("tierod.export").joinpath("runtime.c").read_text(encoding="utf-8")
    return runtime.replace("MODEL_IDENTIFIER", model.name).replace("/* THE MODEL */", "\n\n".join(generated))


def _function(name: str, routine: Routine) -> str:
    return "\n    ".join([f"static void {name}(double *v) {{", "(void)v;", *_statements(routine)]) + "\n}"


def _statements(routine: Routine) -> Iterator[str]:
    """One statement an operation. Results are stored last, since they may overwrite what the others read."""
    function, stores = routine.function, []
    loaded: dict[int, int] = {}
    operations: dict[int, tuple[int, list[int]]] = {}
    for k in range(function.n_instructions()):
        code, operands, results = (
            function.instruction_id(k),
            function.instruction_input(k),
            function.instruction_output(k),
        )
        if code == ca.OP_OUTPUT:
            if loaded.get(operands[0]) != routine.targets[results[1]]:
                stores.append(f"v[{routine.targets[results[1]]}] = t{operands[0]};")
            continue
        if code == ca.OP_INPUT:
            loaded[results[0]], value = operands[1], f"v[{operands[1]}]"
        elif code == ca.OP_CONST:
            value = _number(function.instruction_constant(k))
        else:
            operations[results[0]] = code, operands
            value = _choice(code, operands, operations) or _FORMATS[code].format(*(f"t{each}" for each in operands))
        yield f"UNUSED const double t{results[0]} = {value};"
    yield from stores


def _choice(code: int, operands: list[int], operations: dict[int, tuple[int, list[int]]]) -> str | None:
    """CasADi writes `where` as (c ? a : 0) + (!c ? b : 0), which no compiler may turn back into one choice."""
    halves = [operations.get(operand, (ca.OP_CONST, operands)) for operand in operands]
    if code == ca.OP_ADD and all(half[0] == ca.OP_IF_ELSE_ZERO for half in halves):
        for (condition, first), (opposite, second) in ((halves[0][1], halves[1][1]), (halves[1][1], halves[0][1])):
            if operations.get(opposite) == (ca.OP_NOT, [condition]):
                return f"t{condition} != 0 ? t{first} : t{second}"
    return None


def _variable(variable: Variable, start: float) -> str:
    role = {"input": "INPUT", "parameter": variable.variability.upper()}.get(variable.causality, "COMPUTED")
    kind = "INTEGER" if variable.type == "Enumeration" else variable.type.upper()
    limits = variable.range
    low = math.nextafter(limits.low, math.inf) if limits.excludes_low else limits.low
    high = math.nextafter(limits.high, -math.inf) if limits.excludes_high else limits.high
    if variable.items:
        low, high = min(variable.items.values()), max(variable.items.values())
    elif role == "INPUT":
        low, high = -math.inf, math.inf
    numbers = (start, max(low, -1.7976931348623157e308), min(high, 1.7976931348623157e308))
    return _braces(*map(_number, numbers), kind, role, _text(variable.name), _text(variable.allowed))


def _table(declaration: str, rows: Iterable[str], end: str = "{0}") -> str:
    """C has no empty arrays, so each table ends with a blank row."""
    return f"static const {declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + f"    {end}\n}};"


def _braces(*fields: str) -> str:
    return "{" + ", ".join(fields) + "}"


def _number(value: float) -> str:
    return repr(float(value)).replace("inf", "HUGE_VAL").replace("nan", "NAN")


def _text(text: str) -> str:
    """A string literal. Quotes, backslashes, trigraphs and all that is not ASCII are written in octal."""
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in text.encode()) + '"'
