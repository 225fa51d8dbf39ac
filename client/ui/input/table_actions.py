"""The orders of a game and its end: help to think, ways to leave, and votes."""

import re

from carats import numerals
from carats.client.model import status
from carats.client.play.controller import Controller
from carats.client.reports.html.page import write_page
from carats.client.session import ways_out
from carats.client.storage import paths
from carats.client.text.typeset import listed
from carats.client.ui.input import notation
from carats.client.ui.input.actions import Action, Page, Reply, Suggestion
from carats.errors import CaratsError
from carats.items import VALUATIONS
from carats.protocol import audit
from carats.protocol.table.votes import KEEP, Motion
from carats.strategies import advice

_GUESS = re.compile(r"([^\W\d]+) *=? *(\W?\d.*)?")


def _hint(controller: Controller, rest: str) -> Suggestion:
    assert controller.deciding is not None
    move, reason = advice.hint(controller.deciding)
    if controller.guesses:
        reason += " (It goes by the bids, not by your guesses.)"
    return Suggestion(notation.write_move(move, controller.deciding), reason)


def _play_hint(controller: Controller, rest: str) -> None:
    assert controller.deciding is not None
    controller.play(advice.hint(controller.deciding).move)


def _unknown_colours(controller: Controller) -> list[str]:
    estimates = controller.estimates
    return [str(c) for c in estimates.kinds if c not in estimates.known] if estimates else []


def _guess(controller: Controller, rest: str) -> Reply:
    estimates, match = controller.estimates, _GUESS.fullmatch(rest)
    if estimates is None or match is None:
        raise CaratsError("write a guess as `guess blue -10`, or `guess blue` to rub it out")
    colour = notation.read_colour(match[1], estimates.state.colours)
    if colour in estimates.known:
        raise CaratsError(f"you know that {colour} is worth {estimates.price(colour)}")
    if match[2] is None:
        controller.guesses.pop(colour, None)
        return f"You have no guess for {colour}."
    if not VALUATIONS[0] <= (value := numerals.whole(match[2])) <= VALUATIONS[-1]:
        raise CaratsError(f"a colour is worth {VALUATIONS[0]} to +{VALUATIONS[-1]}")
    controller.guesses[colour] = value
    return f"Lots and bids now count {colour} as {value:+}."


def _say(controller: Controller, rest: str) -> None:
    if not rest:
        raise CaratsError("say what? As in `say good luck`")
    controller.session.chat(rest)


def _open_motion(controller: Controller) -> Motion | None:
    seat = controller.session.seat
    return next((motion for _, motion in seat.open_motions()), None) if seat else None


def _droppable(controller: Controller) -> list[str]:
    """Those who are away or who hold the table up, and whom a majority could drop."""
    state, away = controller.referee.state, controller.session.away()
    if state is None or not ways_out.is_playing(controller.session):
        return []
    seats = sorted({*away, *controller.referee.awaited})
    return [
        state.names[seat]
        for seat in seats
        if ways_out.motion_to_drop(controller.session, {seat, *away})
    ]


def _motion(controller: Controller, rest: str) -> Motion:
    state, seats = controller.referee.state, set(controller.session.away())
    assert state is not None
    if rest:
        seats.add(notation.read_seat(rest, state))
    elif motion := _open_motion(controller):
        return ways_out.seconding(controller.session, motion)
    if not seats:
        raise CaratsError("everyone is connected: name the player, as in `drop NAME`")
    if motion := ways_out.motion_to_drop(controller.session, seats):
        return motion
    raise CaratsError("only a majority can drop seats, and nobody can drop their own")


def _confirm_drop(controller: Controller, rest: str) -> str:
    state = controller.referee.state
    assert state is not None
    whom = listed(state.names[seat] for seat in _motion(controller, rest).drop)
    return f"Vote to drop {whom}? The result would be provisional."


def _may_rematch(controller: Controller) -> bool:
    over = controller.journal.concluded and controller.session.online and controller.referee.seating
    return bool(over and (controller.session.seat or controller.referee.successor))


def _rematch(controller: Controller, rest: str) -> None:
    seating = controller.referee.seating
    assert seating is not None
    controller.venue.lineup.clear()
    if successor := controller.referee.successor:
        controller.follow(successor)
    else:
        controller.reopen(seating.opening.rules, seating.opening.seats)
        controller.newcomers = [guest.name for guest in seating.guests if guest.bot]
        controller.starts_itself = controller.habits.solo


def _has_report(controller: Controller) -> bool:
    return controller.journal.concluded and controller.estimates is not None


def _write_page(controller: Controller, rest: str) -> None:
    assert controller.session.log_path is not None
    path = controller.session.log_path.with_suffix(".html")
    write_page(audit.report(controller.referee), path)
    controller.journal.add(f"The page is {paths.shown(path)}", "good")


def _confirm_quit(controller: Controller, rest: str) -> str | None:
    if controller.is_opener and controller.company:
        return f"Leave, and close the table on {listed(controller.company)}?"
    return None


ACTIONS = (
    Action("rematch", "play again", _may_rematch, _rematch),
    Action(
        "replay", "go through the game face up", _has_report, lambda controller, rest: Page.REPLAY
    ),
    Action("page", "write the game as a web page", _has_report, _write_page),
    Action("hint", "suggest a move, and say why", lambda controller: controller.deciding, _hint),
    Action("auto", "play the hint", lambda controller: controller.deciding, _play_hint),
    Action(
        "notebook",
        "what is known of each colour",
        lambda controller: controller.estimates,
        lambda controller, rest: Page.NOTEBOOK,
    ),
    Action(
        "guess COLOUR N",
        "note what you think it is worth",
        _unknown_colours,
        _guess,
        _unknown_colours,
    ),
    Action(
        "say TEXT",
        "chat",
        lambda controller: controller.session.seat and controller.session.online,
        _say,
    ),
    Action(
        "drop [NAME]",
        "vote to go on without a player",
        lambda controller: (
            _droppable(controller) or (controller.session.online and _open_motion(controller))
        ),
        lambda controller, rest: controller.session.do(
            lambda seat: seat.vote(_motion(controller, rest))
        ),
        _droppable,
        _confirm_drop,
    ),
    Action(
        "keep",
        "vote against dropping",
        lambda controller: controller.session.online and _open_motion(controller),
        lambda controller, rest: controller.session.do(lambda seat: seat.vote(KEEP)),
    ),
    Action(
        "host",
        "host the table here",
        status.may_host,
        lambda controller, rest: controller.host_here(),
    ),
    Action(
        "resign",
        "leave the game, and watch on",
        lambda controller: ways_out.may_resign(controller.session),
        lambda controller, rest: controller.session.do(lambda seat: seat.resign()),
        question=lambda controller, rest: "Resign? Your card is shown, and you come last.",
    ),
    Action(
        "abandon",
        "give the seat up for good",
        lambda controller: ways_out.may_abandon(controller.session),
        lambda controller, rest: controller.abandon(),
        question=lambda controller, rest: "Abandon the table? You could never take this seat back.",
    ),
    Action("table", "show the table", lambda controller: True, lambda controller, rest: Page.TABLE),
    Action(
        "help",
        "the rules of this step",
        lambda controller: True,
        lambda controller, rest: Page.HELP,
    ),
    Action(
        "quit",
        "leave; a game in play keeps your seat",
        lambda controller: True,
        lambda controller, rest: controller.leave(),
        question=_confirm_quit,
    ),
)
