"""The table before its start: who is here, under which rules, and how friends get in."""

from carats import rules_file
from carats.client.play import hosting
from carats.client.play.controller import Controller
from carats.client.text import lessons, lines
from carats.client.text.lines import Line
from carats.client.text.typeset import cells
from carats.protocol.table.lobby import Guest, Opening, colours_for
from carats.protocol.wire.frames import DEFAULT_TABLE
from carats.rules import SEAT_COUNTS

_MOST_HOUSE_RULES = 3


def describe(controller: Controller, opening: Opening, width: int) -> list[Line]:
    guests = controller.referee.lobby.lineup[: SEAT_COUNTS[-1]]
    name_width = max((cells(guest.name) for guest in guests), default=0) + 3
    rows = [
        [
            *lines.fit(
                [("strong" if guest.key == controller.key else "", f" {guest.name}")], name_width
            ),
            *lines.fit([(str(colour), str(colour))], 8),
            *_marks(controller, guest),
        ]
        for guest, colour in zip(guests, colours_for(guests), strict=True)
    ]
    for sentence in (*_terms(controller, opening), *_invitation(controller, opening)):
        rows += lines.paragraph(sentence, width)
    return rows


def welcome(width: int) -> list[Line]:
    return lines.paragraph(lessons.GOAL, width, "lesson")


def _marks(controller: Controller, guest: Guest) -> Line:
    lobby = controller.referee.lobby
    roles = {
        "you": guest.key == controller.key,
        "bot": guest.bot,
        "opener": guest.key == lobby.opener,
    }
    if guest.key not in controller.session.present:
        mark = ("warning", "not connected")
    elif lobby.is_ready(guest.key) or guest.key == lobby.opener:
        mark = ("good", "✓ ready")
    else:
        mark = ("faint", "not ready")
    return [*lines.fit([mark], 15), ("faint", ", ".join(role for role in roles if roles[role]))]


def _terms(controller: Controller, opening: Opening) -> list[str]:
    counts = opening.seat_counts
    players = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    terms = f"Players: {players}. Extensions: {', '.join(opening.rules.extensions) or 'none'}."
    if controller.is_opener:
        terms += f" Bots: {controller.venue.level}."
    house = house_rules(opening)
    if len(house) > _MOST_HOUSE_RULES:
        house = [*house[:_MOST_HOUSE_RULES], "and more, which `help` lists"]
    return [terms, f"House rules: {'; '.join(house)}"] if house else [terms]


def house_rules(opening: Opening) -> list[str]:
    changed = rules_file.differences(opening.rules)
    return [line.strip() for line in changed if not line.startswith("extensions")]


def _invitation(controller: Controller, opening: Opening) -> list[str]:
    relay = controller.venue.relay
    if relay is None or controller.habits.solo:
        return []
    table = None if opening.name == DEFAULT_TABLE else opening.name
    commands = " or ".join(f"`{command}`" for command in hosting.join_commands(relay, table))
    return [f"Friends type {commands}{', and then the password' * bool(relay.gate)}"]
