"""The orders of the lobby: getting ready, and the opener's say over seats and rules."""

from contextlib import suppress
from dataclasses import replace

from carats import numerals
from carats.client.model import status
from carats.client.play.controller import Controller
from carats.client.play.house_bots import bot_names
from carats.client.storage import paths, rules_files
from carats.client.ui.input import notation
from carats.client.ui.input.actions import Action
from carats.errors import CaratsError, unknown
from carats.messages import Message
from carats.protocol.seat import admission
from carats.protocol.table.lobby import Guest, Opening
from carats.rules import EXTENSIONS, SEAT_COUNTS, Rules, read_extensions
from carats.strategies import LEVELS


def _opening(controller: Controller) -> Opening:
    assert controller.opening is not None
    return controller.opening


def _others(controller: Controller) -> list[Guest]:
    return [guest for guest in controller.referee.lobby.guests if guest.key != controller.key]


def _expected(controller: Controller) -> set[str]:
    """Who is here, or about to be."""
    here = (guest.name for guest in controller.referee.lobby.guests)
    return {*here, *controller.venue.lineup, *controller.newcomers}


def _has_room(controller: Controller) -> bool:
    return controller.is_opener and len(_expected(controller)) < max(
        _opening(controller).seat_counts
    )


def _start(controller: Controller, rest: str) -> None:
    waits_for_bots = controller.habits.solo or controller.outdated
    if waits_for_bots and len(_expected(controller)) in _opening(controller).seat_counts:
        controller.starts_itself = True  # The bots may still be sitting down.
    else:
        controller.session.do(lambda seat: admission.start(seat, controller.session.present))


def _add_bot(controller: Controller, rest: str) -> None:
    controller.newcomers += bot_names(1, _expected(controller))


def _dismiss(controller: Controller, guest: Guest) -> None:
    controller.session.do(lambda seat: admission.remove(seat, guest.key))
    controller.venue.lineup.discard(guest.name)


def _named(controller: Controller, rest: str) -> Guest:
    others = _others(controller)
    return others[notation.read_name(rest, [guest.name for guest in others])]


def _confirm_removal(controller: Controller, rest: str) -> str | None:
    guest = _named(controller, rest)
    return None if guest.bot else f"Send {guest.name} away from the table?"


def _house_bots(controller: Controller) -> list[Guest]:
    return [guest for guest in _others(controller) if guest.key in controller.venue.bot_keys]


def _set_level(controller: Controller, rest: str) -> None:
    if rest.lower() not in LEVELS:
        raise CaratsError(unknown(Message("unknown level"), rest, LEVELS))
    controller.venue.level = rest.lower()
    controller.outdated |= controller.venue.lineup


def _seat_count(typed: str) -> int | None:
    if typed.lower() == "any":
        return None
    with suppress(numerals.NotANumber):
        if (count := numerals.whole(typed)) in SEAT_COUNTS:
            return count
    raise CaratsError(f"give {SEAT_COUNTS[0]} to {SEAT_COUNTS[-1]} players, or `any`")


def _set_players(controller: Controller, rest: str) -> None:
    count, rules = _seat_count(rest), _opening(controller).rules
    if count:
        rules.check_for(count)
        missing, bots = count - len(_expected(controller)), _house_bots(controller)
        if -missing > len(bots):
            raise CaratsError(f"more than {count} are here: `remove` someone first")
        if missing < 0:
            for guest in bots[missing:]:
                _dismiss(controller, guest)
        elif controller.habits.solo:
            controller.newcomers += bot_names(missing, _expected(controller))
    controller.reopen(rules, count)


def _change_rules(controller: Controller, rules: Rules) -> None:
    opening = _opening(controller)
    if opening.seats:
        rules.check_for(opening.seats)
    if rules != opening.rules:
        controller.reopen(rules, opening.seats)


def _set_extensions(controller: Controller, rest: str) -> None:
    if not rest:
        raise CaratsError(f"name the extensions: all, none, or some of {', '.join(EXTENSIONS)}")
    chosen = read_extensions("extensions", rest)
    _change_rules(controller, replace(_opening(controller).rules, extensions=chosen))


def _load_rules(controller: Controller, rest: str) -> None:
    if not rest:
        raise CaratsError("name a rules file; `carats rules --template` prints one")
    _change_rules(controller, rules_files.read(paths.read(rest), may_wait=False))


def _waits_for_start(controller: Controller) -> bool:
    seated = controller.in_lobby and controller.key is not None and not controller.is_opener
    return seated and not status.must_get_ready(controller)


def _opener(controller: Controller) -> bool:
    return controller.is_opener and controller.session.online


ACTIONS = (
    Action("start", "start the game", _opener, _start),
    Action(
        "ready",
        "say that you are ready",
        lambda controller: status.must_get_ready(controller) and not controller.is_opener,
        lambda controller, rest: controller.session.do(lambda seat: seat.set_ready(True)),
    ),
    Action(
        "wait",
        "take your ready mark back",
        _waits_for_start,
        lambda controller, rest: controller.session.do(lambda seat: seat.set_ready(False)),
    ),
    Action("bot", "add a bot", _has_room, _add_bot),
    Action(
        "remove NAME",
        "remove a bot or a player",
        lambda controller: _opener(controller) and _others(controller),
        lambda controller, rest: _dismiss(controller, _named(controller, rest)),
        lambda controller: [guest.name for guest in _others(controller)],
        _confirm_removal,
    ),
    Action(
        "level LEVEL",
        "easy, normal or hard bots",
        _opener,
        _set_level,
        lambda controller: list(LEVELS),
    ),
    Action(
        "players N",
        "the number of seats, or any",
        _opener,
        _set_players,
        lambda controller: [*map(str, _opening(controller).rules.seat_counts), "any"],
    ),
    Action(
        "extensions A,B",
        "some, all or none",
        _opener,
        _set_extensions,
        lambda controller: ["all", "none", *EXTENSIONS],
    ),
    Action("rules FILE", "play by a rules file", _opener, _load_rules),
)
