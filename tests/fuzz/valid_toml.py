"""Rules files in every spelling that TOML allows, each read by Carats and by `tomllib`."""

import tomllib
from fractions import Fraction

from carats import Rules, RulesError, rules_file
from carats.rules import EXTENSIONS

# What a reader that rewrites the text before parsing it would trip over.
COMMENT_PARTS = ["\u2028", "\u2029", "\x85", "stake = 5", "ante = 1,000", '"', "'''", '"2"', "\\"]
COMMENT_PARTS += ["\u201c", "\ufeff", "\t", "#", "[" * 10, "a." * 10, "\u0130"]
NEEDS = ["2 own", "1 own + 2 neighbour", "2 other + no own", "1 any + 1 any"]
WRONG_VALUES = [-1, 10_001, 1e-9, float("inf"), float("nan"), "x", "# x", [[1]], {"a": 1}]


def agrees_with_tomllib(random):
    text = document(settings(random), random)
    meant = rules_or_none(Rules.from_data, data := tomllib.loads(text))
    assert rules_or_none(rules_file.parse, text.encode()) == meant, text
    if meant is None:
        raise RulesError("both refuse it")
    assert float(meant.stake) == data.get("stake", 1), text
    assert meant.ante == Fraction(data.get("ante", 0)), text


def rules_or_none(read, source):
    try:
        return read(source)
    except RulesError:
        return None


def settings(random):
    cards = [{"needs": random.choice(NEEDS), "bids": "open"} for _ in range(9)]
    chosen = {
        "extensions": random.sample(EXTENSIONS, random.randrange(5)),
        "peek_fee": random.randrange(31),
        "bank_fee": random.choices(range(31), k=3),
        "spare_cards": random.random() < 0.5,
        "stake": random.randrange(10**4) / 10 ** random.randrange(7),
        "ante": random.randrange(10**4),
        "deck": cards,
    }
    if random.random() < 0.2:
        chosen[random.choice([*chosen, "other"])] = random.choice(WRONG_VALUES)
    return dict(random.sample(list(chosen.items()), random.randrange(len(chosen) + 1)))


def document(chosen, random):
    tables = []
    if isinstance(chosen.get("deck"), list) and len(chosen["deck"]) > 1 and random.random() < 0.5:
        tables = [f"[[ deck ]]{line_end(random)}{lines(c, random)}" for c in chosen.pop("deck")]
    return line_end(random) + lines(chosen, random) + "".join(tables)


def lines(table, random):
    return "".join(pair(*item, random) + line_end(random) for item in table.items())


def line_end(random):
    comment = "#" + "".join(random.choices(COMMENT_PARTS, k=random.randrange(4)))
    return random.choice(["", " ", comment]) + random.choice(["\n", "\r\n"])


def pair(key, value, random):
    name = random.choice([key, f"'{key}'", f'"{escaped(key, random)}"'])
    return name + random.choice(["=", " = ", "\t=\t"]) + spelled(value, random)


def escaped(text, random):
    return "".join(random.choice([c, c, f"\\u{ord(c):04X}", f"\\U{ord(c):08x}"]) for c in text)


def spelled(value, random):
    match value:
        case bool():
            return str(value).lower()
        case int() if value >= 0:
            return random.choice([f"{value:{form}}" for form in ("d", "+", "_", "#x", "#o", "#b")])
        case float():
            return random.choice([f"{value:{form}}" for form in ("", "+e", "_.6f", ".9f")])
        case str():
            inner = escaped(value, random)
            forms = [f"'{value}'", f"'''\n{value}'''", f'"{inner}"', f'"""\\\n  {inner}"""']
            return random.choice(forms)
        case list():
            gap = random.choice([" ", line_end(random)])
            return f"[{gap}" + "".join(f"{spelled(item, random)},{gap}" for item in value) + "]"
        case dict():
            return "{" + ", ".join(pair(*item, random) for item in value.items()) + "}"
    return str(value)
