"""The orders of the lobby: getting ready, and the opener's say over seats and rules."""

from contextlib import suppress
from dataclasses import replace

from carats import numerals
from carats.client import door, paths
from carats.client.commands import table_options
from carats.client.ui import notation, standing
from carats.client.ui.orders import Order
from carats.client.ui.venue import bot_names
from carats.client.ui.visit import Visit
from carats.errors import CaratsError, unknown
from carats.messages import Message
from carats.protocol.lobby import Guest, Opening
from carats.rules import EXTENSIONS, SEAT_COUNTS, Rules, read_extensions
from carats.server.logfile import disk
from carats.strategies import LEVELS


def _opening(visit: Visit) -> Opening:
    assert visit.opening is not None
    return visit.opening


def _others(visit: Visit) -> list[Guest]:
    return [guest for guest in visit.referee.lobby.guests if guest.key != visit.key]


def _expected(visit: Visit) -> set[str]:
    """Who is here, or about to be."""
    here = (guest.name for guest in visit.referee.lobby.guests)
    return {*here, *visit.venue.lineup, *visit.newcomers}


def _has_room(visit: Visit) -> bool:
    return visit.is_opener and len(_expected(visit)) < max(_opening(visit).seat_counts)


def _start(visit: Visit, rest: str) -> None:
    waits_for_bots = visit.habits.solo or visit.outdated
    if waits_for_bots and len(_expected(visit)) in _opening(visit).seat_counts:
        visit.starts_itself = True  # The bots may still be sitting down.
    else:
        visit.session.do(lambda seat: door.start(seat, visit.session.present))


def _add_bot(visit: Visit, rest: str) -> None:
    visit.newcomers += bot_names(1, _expected(visit))


def _dismiss(visit: Visit, guest: Guest) -> None:
    visit.session.do(lambda seat: door.remove(seat, guest.key))
    visit.venue.lineup.discard(guest.name)


def _named(visit: Visit, rest: str) -> Guest:
    others = _others(visit)
    return others[notation.read_name(rest, [guest.name for guest in others])]


def _confirm_removal(visit: Visit, rest: str) -> str | None:
    guest = _named(visit, rest)
    return None if guest.bot else f"Send {guest.name} away from the table?"


def _house_bots(visit: Visit) -> list[Guest]:
    return [guest for guest in _others(visit) if guest.key in visit.venue.bot_keys]


def _set_level(visit: Visit, rest: str) -> None:
    if rest.lower() not in LEVELS:
        raise CaratsError(unknown(Message("unknown level"), rest, LEVELS))
    visit.venue.level = rest.lower()
    visit.outdated |= visit.venue.lineup


def _seat_count(typed: str) -> int | None:
    if typed.lower() == "any":
        return None
    with suppress(numerals.NotANumber):
        if (count := numerals.whole(typed)) in SEAT_COUNTS:
            return count
    raise CaratsError(f"give {SEAT_COUNTS[0]} to {SEAT_COUNTS[-1]} players, or `any`")


def _set_players(visit: Visit, rest: str) -> None:
    count, rules = _seat_count(rest), _opening(visit).rules
    if count:
        rules.check_for(count)
        missing, bots = count - len(_expected(visit)), _house_bots(visit)
        if -missing > len(bots):
            raise CaratsError(f"more than {count} are here: `remove` someone first")
        if missing < 0:
            for guest in bots[missing:]:
                _dismiss(visit, guest)
        elif visit.habits.solo:
            visit.newcomers += bot_names(missing, _expected(visit))
    visit.reopen(rules, count)


def _change_rules(visit: Visit, rules: Rules) -> None:
    opening = _opening(visit)
    if opening.seats:
        rules.check_for(opening.seats)
    if rules != opening.rules:
        visit.reopen(rules, opening.seats)


def _set_extensions(visit: Visit, rest: str) -> None:
    if not rest:
        raise CaratsError(f"name the extensions: all, none, or some of {', '.join(EXTENSIONS)}")
    chosen = read_extensions("extensions", rest)
    _change_rules(visit, replace(_opening(visit).rules, extensions=chosen))


def _load_rules(visit: Visit, rest: str) -> None:
    if not rest:
        raise CaratsError("name a rules file; `carats rules --template` prints one")
    path = paths.read(rest)
    with disk("read the rules file", path):
        if path.exists() and not path.is_file():  # A pipe would hold the whole table up.
            raise CaratsError(f"{paths.shown(path)} is a folder or a device, not a rules file")
    _change_rules(visit, table_options.read_rules(path))


def _waits_for_start(visit: Visit) -> bool:
    seated = visit.in_lobby and visit.key is not None and not visit.is_opener
    return seated and not standing.must_get_ready(visit)


def _opener(visit: Visit) -> bool:
    return visit.is_opener and visit.session.online


ORDERS = (
    Order("start", "start the game", _opener, _start),
    Order(
        "ready",
        "say that you are ready",
        lambda visit: standing.must_get_ready(visit) and not visit.is_opener,
        lambda visit, rest: visit.session.do(lambda seat: seat.set_ready(True)),
    ),
    Order(
        "wait",
        "take your ready mark back",
        _waits_for_start,
        lambda visit, rest: visit.session.do(lambda seat: seat.set_ready(False)),
    ),
    Order("bot", "add a bot", _has_room, _add_bot),
    Order(
        "remove NAME",
        "remove a bot or a player",
        lambda visit: _opener(visit) and _others(visit),
        lambda visit, rest: _dismiss(visit, _named(visit, rest)),
        lambda visit: [guest.name for guest in _others(visit)],
        _confirm_removal,
    ),
    Order(
        "level LEVEL", "easy, normal or hard bots", _opener, _set_level, lambda visit: list(LEVELS)
    ),
    Order(
        "players N",
        "the number of seats, or any",
        _opener,
        _set_players,
        lambda visit: [*map(str, _opening(visit).rules.seat_counts), "any"],
    ),
    Order(
        "extensions A,B",
        "some, all or none",
        _opener,
        _set_extensions,
        lambda visit: ["all", "none", *EXTENSIONS],
    ),
    Order("rules FILE", "play by a rules file", _opener, _load_rules),
)
