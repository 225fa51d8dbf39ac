"""The table before its start: who is here, under which rules, and how friends get in."""

from carats import rules_file
from carats.client import hosting
from carats.client.typeset import cells
from carats.client.ui import lessons, lines
from carats.client.ui.lines import Line
from carats.client.ui.visit import Visit
from carats.protocol.lobby import Guest, Opening, colours_for
from carats.protocol.wire.frames import DEFAULT_TABLE
from carats.rules import SEAT_COUNTS

_MOST_HOUSE_RULES = 3


def describe(visit: Visit, opening: Opening, width: int) -> list[Line]:
    guests = visit.referee.lobby.lineup[: SEAT_COUNTS[-1]]
    name_width = max((cells(guest.name) for guest in guests), default=0) + 3
    rows = [
        [
            *lines.fit(
                [("strong" if guest.key == visit.key else "", f" {guest.name}")], name_width
            ),
            *lines.fit([(str(colour), str(colour))], 8),
            *_marks(visit, guest),
        ]
        for guest, colour in zip(guests, colours_for(guests), strict=True)
    ]
    for sentence in (*_terms(visit, opening), *_invitation(visit, opening)):
        rows += lines.paragraph(sentence, width)
    return rows


def welcome(width: int) -> list[Line]:
    return lines.paragraph(lessons.GOAL, width, "lesson")


def _marks(visit: Visit, guest: Guest) -> Line:
    lobby = visit.referee.lobby
    roles = {"you": guest.key == visit.key, "bot": guest.bot, "opener": guest.key == lobby.opener}
    if guest.key not in visit.session.present:
        mark = ("warning", "not connected")
    elif lobby.is_ready(guest.key) or guest.key == lobby.opener:
        mark = ("good", "✓ ready")
    else:
        mark = ("faint", "not ready")
    return [*lines.fit([mark], 15), ("faint", ", ".join(role for role in roles if roles[role]))]


def _terms(visit: Visit, opening: Opening) -> list[str]:
    counts = opening.seat_counts
    players = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    terms = f"Players: {players}. Extensions: {', '.join(opening.rules.extensions) or 'none'}."
    if visit.is_opener:
        terms += f" Bots: {visit.venue.level}."
    house = house_rules(opening)
    if len(house) > _MOST_HOUSE_RULES:
        house = [*house[:_MOST_HOUSE_RULES], "and more, which `help` lists"]
    return [terms, f"House rules: {'; '.join(house)}"] if house else [terms]


def house_rules(opening: Opening) -> list[str]:
    changed = rules_file.differences(opening.rules)
    return [line.strip() for line in changed if not line.startswith("extensions")]


def _invitation(visit: Visit, opening: Opening) -> list[str]:
    relay = visit.venue.relay
    if relay is None or visit.habits.solo:
        return []
    table = None if opening.name == DEFAULT_TABLE else opening.name
    commands = " or ".join(f"`{command}`" for command in hosting.join_commands(relay, table))
    return [f"Friends type {commands}{', and then the password' * bool(relay.gate)}"]
