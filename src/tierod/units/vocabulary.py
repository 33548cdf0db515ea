"""The words that units are made of. A word that is not listed here is no unit.

Each entry gives a word's spellings, and its size in words that stand above it.
"""

from math import pi

Size = tuple[float, str]

GRAVITY, POUND, INCH = 9.80665, 0.45359237, 0.0254

SYMBOLS: dict[str, Size] = {
    "g": (1e-3, "kg"),
    "t": (1e3, "kg"),
    "min": (60, "s"),
    "h": (3600, "s"),
    "d": (86400, "s"),
    "L l": (1e-3, "m3"),
    "sr": (1, "rad2"),
    "Hz": (1, "1/s"),
    "N": (1, "kg.m/s2"),
    "Pa": (1, "N/m2"),
    "bar": (1e5, "Pa"),
    "J Nm Ws": (1, "N.m"),
    "W VA": (1, "J/s"),
    "Wh": (1, "W.h"),
    "C As": (1, "A.s"),
    "Ah": (1, "A.h"),
    "V": (1, "W/A"),
    "Ohm ohm \N{GREEK CAPITAL LETTER OMEGA}": (1, "V/A"),
    "S": (1, "A/V"),
    "F": (1, "C/V"),
    "Wb Vs": (1, "V.s"),
    "H": (1, "Wb/A"),
    "T": (1, "Wb/m2"),
    "lm": (1, "cd.sr"),
    "lx": (1, "lm/m2"),
    "Ns": (1, "N.s"),
    "Nms": (1, "N.m.s"),
    "Pas": (1, "Pa.s"),
    "kgK": (1, "kg.K"),
    "cP": (1e-3, "Pa.s"),
    "cSt": (1e-6, "m2/s"),
    "cal": (4.184, "J"),
    "PS": (75 * GRAVITY, "W"),
    "U r tr": (2 * pi, "rad"),
    "G gn g_0 g_n": (GRAVITY, "m/s2"),
    "kp": (GRAVITY, "N"),
    "kn": (1852, "m/h"),
    "degR": (5 / 9, "K"),
}

# The prefixes that each symbol is used with. Any prefix on any unit would make Grad a gigaradian.
PREFIXED = {
    "m": "n u m c d k",
    "g": "u m",
    "s": "p n u m",
    "A": "n u m k",
    "K": "m",
    "mol": "u m k",
    "rad": "u m",
    "L l": "u m c d h",
    "Hz": "m k M G",
    "N Nm": "u m c da k M",
    "Ns Nms": "m k",
    "Pa": "m h k M G",
    "bar": "m k",
    "J W Wh VA": "u m k M G",
    "cal": "k",
    "C F H T S Wb Vs": "p n u m",
    "Ah": "m",
    "V": "n u m k",
    "Ohm ohm \N{GREEK CAPITAL LETTER OMEGA}": "u m k M G",
}
PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "c": 1e-2, "d": 1e-1}
PREFIXES |= {"da": 1e1, "h": 1e2, "k": 1e3, "M": 1e6, "G": 1e9}

# These take the prefixes below and a plural, and any letter case.
NAMES = {
    "metre meter": "m", "gram gramm": "g", "second sekunde": "s", "ampere amp": "A", "kelvin": "K", "mole": "mol",
    "radian": "rad", "litre liter": "L", "hertz": "Hz", "newton": "N", "pascal": "Pa", "bar": "bar", "joule": "J",
    "watt": "W", "coulomb": "C", "volt": "V", "ohm": "Ohm", "farad": "F", "weber": "Wb", "henry": "H", "tesla": "T",
    "siemens": "S", "candela": "cd",
}  # fmt: skip
NAMED_PREFIXES = {"": 1.0, "nano": 1e-9, "micro": 1e-6, "milli": 1e-3, "centi": 1e-2, "kilo": 1e3, "mega": 1e6}

# These take any letter case. The clipped names, such as newtometer, are those of Volkswagen's CAN databases.
WORDS: dict[str, Size] = {
    "% percent pct perc prozent 百分比": (1e-2, "1"),
    "‰ permille promille": (1e-3, "1"),
    "ppm": (1e-6, "1"),
    "dimensionless": (1, "1"),
    "sec secs secon sek sekunden 秒": (1, "s"),
    "msec millis millisecon millisekunden 毫秒": (1, "ms"),
    "usec micros 微秒": (1, "us"),
    "nsec nanos 纳秒": (1, "ns"),
    "mins minut minute minutes minuten 分 分钟": (1, "min"),
    "hr hrs hour hours std stunde stunden 时 小时": (1, "h"),
    "day days": (1, "d"),
    "米": (1, "m"),
    "micron microns": (1, "um"),
    "毫米": (1, "mm"),
    "厘米": (1, "cm"),
    "公里 千米": (1, "km"),
    "in inch inches zoll": (INCH, "m"),
    "ft foot feet": (0.3048, "m"),
    "yd yard yards": (0.9144, "m"),
    "mi mile miles": (1609.344, "m"),
    "cc ccm": (1, "cm3"),
    "升": (1, "L"),
    "弧度 radiant": (1, "rad"),
    "deg ° degree degrees degreofarc degreeofarc grad °grad grd 度": (pi / 180, "rad"),
    "ddeg": (1e-1, "deg"),
    "cdeg": (1e-2, "deg"),
    "mdeg": (1e-3, "deg"),
    "arcmin": (1 / 60, "deg"),
    "arcsec": (1 / 3600, "deg"),
    "gon": (pi / 200, "rad"),
    "rev revs revolution revolutions turn turns umdr umdrehung umdrehungen 转 圈": (2 * pi, "rad"),
    "rpm upm umin minutinver": (1, "rev/min"),
    "krpm": (1e3, "rpm"),
    "rps": (1, "rev/s"),
    "dps degps": (1, "deg/s"),
    "radps": (1, "rad/s"),
    "kmh kmhr kph kmph": (1, "km/h"),
    "mph": (1, "mi/h"),
    "mps": (1, "m/s"),
    "mmps": (1, "mm/s"),
    "fps": (1, "ft/s"),
    "knot knots kt kts": (1, "kn"),
    "mpss": (1, "m/s2"),
    "gravity standard_gravity forceofgravi": (1, "G"),
    "克": (1, "g"),
    "千克 公斤": (1, "kg"),
    "tonne tonnes tonnen 吨": (1, "t"),
    "lb lbs lbm pound pounds": (POUND, "kg"),
    "oz": (POUND / 16, "kg"),
    "牛 牛顿": (1, "N"),
    "千牛 kilonewto": (1, "kN"),
    "kgf": (1, "kp"),
    "lbf": (POUND * GRAVITY, "N"),
    "kip klbf": (1e3, "lbf"),
    "slug": (1, "lbf.s2/ft"),
    "牛米 牛顿米 newtonmeter newtometer": (1, "Nm"),
    "nmm": (1, "N.mm"),
    "ncm centinewtometer": (1, "N.cm"),
    "kgfm": (1, "kgf.m"),
    "lbft ftlb ftlbs ftlbf lbfft": (1, "lbf.ft"),
    "lbin inlb inlbs inlbf lbfin": (1, "lbf.in"),
    "帕": (1, "Pa"),
    "千帕": (1, "kPa"),
    "兆帕": (1, "MPa"),
    "巴 barg bara": (1, "bar"),
    "psi psig psia": (1, "lbf/in2"),
    "ksi": (1e3, "psi"),
    "atm": (101325, "Pa"),
    "torr": (101325 / 760, "Pa"),
    "mmhg": (133.322387415, "Pa"),
    "inhg": (25.4, "mmhg"),
    "焦 焦耳": (1, "J"),
    "瓦": (1, "W"),
    "千瓦": (1, "kW"),
    "hp": (550, "lbf.ft/s"),
    "安 安培 amper": (1, "A"),
    "毫安": (1, "mA"),
    "伏 伏特": (1, "V"),
    "毫伏": (1, "mV"),
    "欧 欧姆": (1, "Ohm"),
    "赫 赫兹": (1, "Hz"),
    "degk °k delta_degc 开尔文": (1, "K"),
}

# The size of a degree and the scale's zero, in kelvin.
TEMPERATURES = {
    "degc °c cel celsius degrecelsi 摄氏度": (1, 273.15),
    "degf °f fahrenheit 华氏度": (5 / 9, 459.67 * 5 / 9),
}

# Loggers write these symbols in capitals or in small letters. Those such as mW and MW, which only the case tells
# apart, are left out.
ANY_CASE = "m mm cm km s ms us ns min h kg rad mrad Hz kHz N kN daN Nm kNm Pa hPa kPa MPa mbar W kW kWh A mA V mV K"

# What a word means where its first meaning does not suit the variable.
SECOND_MEANINGS: dict[str, Size] = {
    "g": (1, "G"),
    "mg": (1e-3, "G"),
    "lb lbs": (1, "lbf"),
    "C c 度": (1, "degC"),
    "F": (1, "degF"),
    "T": (1, "t"),
    "min mins minute 分 分钟": (1, "1/rpm"),  # So 1/min counts revolutions.
}

# Patterns of spellings that are not a product of words, and what they stand for.
REWRITTEN = {
    r"^Unit_|(?<=[a-z])\.$": "",
    r"SeconSquar|SquareSecond": "s2",
    r"(?<=[a-z])Per(?=[A-Zs])": "/",
    r"(?i)^(k?m|cm|mm|ft|deg|rad|rev)per(?=[shm])": r"\1/",
    r"(?i)^(cm|ft)ps$": r"\1/s",
    r"(?i)(?:deg(?:rees?)?|grad|°)[ _.]?(c|f)(?:elsius|ahrenheit)?\b": r"deg\1",
    r"(?i)\b(k?g)(c?m)(?=\^|\*\*|\d)": r"\1.\2",
    r"\bkgm\b": "kg.m",
    r"(?i)^(k?m|mm)p?s(?:\^?-|\^)?2$": r"\1/s2",
    r"^ms\^?-1$": "m/s",
    r"(?i)[ _](?:per|pro)[ _]|每": "/",
    r"(?:二次方|平方)(秒|米|毫米)": r"\g<1>2",
    r"^oC$": "degC",
    r"^R/": "r/",
    r"^/": "1/",
    r"^-$": "1",
}
