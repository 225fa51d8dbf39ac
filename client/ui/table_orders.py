"""The orders of a game and its end: help to think, ways to leave, and votes."""

import re

from carats import numerals
from carats.client import paths, ways_out
from carats.client.reports.page import write_page
from carats.client.typeset import listed
from carats.client.ui import notation, standing
from carats.client.ui.orders import Order, Page, Reply, Suggestion
from carats.client.ui.visit import Visit
from carats.errors import CaratsError
from carats.items import VALUATIONS
from carats.protocol import audit
from carats.protocol.votes import KEEP, Motion
from carats.strategies import advice

_GUESS = re.compile(r"([^\W\d]+) *=? *(\W?\d.*)?")


def _hint(visit: Visit, rest: str) -> Suggestion:
    assert visit.deciding is not None
    move, reason = advice.hint(visit.deciding)
    if visit.guesses:
        reason += " (It goes by the bids, not by your guesses.)"
    return Suggestion(notation.write_move(move, visit.deciding), reason)


def _play_hint(visit: Visit, rest: str) -> None:
    assert visit.deciding is not None
    visit.play(advice.hint(visit.deciding).move)


def _unknown_colours(visit: Visit) -> list[str]:
    knowledge = visit.knowledge
    return [str(c) for c in knowledge.kinds if c not in knowledge.known] if knowledge else []


def _guess(visit: Visit, rest: str) -> Reply:
    knowledge, match = visit.knowledge, _GUESS.fullmatch(rest)
    if knowledge is None or match is None:
        raise CaratsError("write a guess as `guess blue -10`, or `guess blue` to rub it out")
    colour = notation.read_colour(match[1], knowledge.state.colours)
    if colour in knowledge.known:
        raise CaratsError(f"you know that {colour} is worth {knowledge.price(colour)}")
    if match[2] is None:
        visit.guesses.pop(colour, None)
        return f"You have no guess for {colour}."
    if not VALUATIONS[0] <= (value := numerals.whole(match[2])) <= VALUATIONS[-1]:
        raise CaratsError(f"a colour is worth {VALUATIONS[0]} to +{VALUATIONS[-1]}")
    visit.guesses[colour] = value
    return f"Lots and bids now count {colour} as {value:+}."


def _say(visit: Visit, rest: str) -> None:
    if not rest:
        raise CaratsError("say what? As in `say good luck`")
    visit.session.chat(rest)


def _open_motion(visit: Visit) -> Motion | None:
    seat = visit.session.seat
    return next((motion for _, motion in seat.open_motions()), None) if seat else None


def _droppable(visit: Visit) -> list[str]:
    """Those who are away or who hold the table up, and whom a majority could drop."""
    state, away = visit.referee.state, visit.session.away()
    if state is None or not ways_out.is_playing(visit.session):
        return []
    seats = sorted({*away, *visit.referee.awaited})
    return [
        state.names[seat] for seat in seats if ways_out.motion_to_drop(visit.session, {seat, *away})
    ]


def _motion(visit: Visit, rest: str) -> Motion:
    state, seats = visit.referee.state, set(visit.session.away())
    assert state is not None
    if rest:
        seats.add(notation.read_seat(rest, state))
    elif motion := _open_motion(visit):
        return ways_out.seconding(visit.session, motion)
    if not seats:
        raise CaratsError("everyone is connected: name the player, as in `drop NAME`")
    if motion := ways_out.motion_to_drop(visit.session, seats):
        return motion
    raise CaratsError("only a majority can drop seats, and nobody can drop their own")


def _confirm_drop(visit: Visit, rest: str) -> str:
    state = visit.referee.state
    assert state is not None
    whom = listed(state.names[seat] for seat in _motion(visit, rest).drop)
    return f"Vote to drop {whom}? The result would be provisional."


def _may_rematch(visit: Visit) -> bool:
    over = visit.journal.concluded and visit.session.online and visit.referee.seating
    return bool(over and (visit.session.seat or visit.referee.successor))


def _rematch(visit: Visit, rest: str) -> None:
    seating = visit.referee.seating
    assert seating is not None
    visit.venue.lineup.clear()
    if successor := visit.referee.successor:
        visit.follow(successor)
    else:
        visit.reopen(seating.opening.rules, seating.opening.seats)
        visit.newcomers = [guest.name for guest in seating.guests if guest.bot]
        visit.starts_itself = visit.habits.solo


def _has_report(visit: Visit) -> bool:
    return visit.journal.concluded and visit.knowledge is not None


def _write_page(visit: Visit, rest: str) -> None:
    assert visit.session.log_path is not None
    path = visit.session.log_path.with_suffix(".html")
    write_page(audit.report(visit.referee), path)
    visit.journal.add(f"The page is {paths.shown(path)}", "good")


def _confirm_quit(visit: Visit, rest: str) -> str | None:
    if visit.is_opener and visit.company:
        return f"Leave, and close the table on {listed(visit.company)}?"
    return None


ORDERS = (
    Order("rematch", "play again", _may_rematch, _rematch),
    Order("replay", "go through the game face up", _has_report, lambda visit, rest: Page.REPLAY),
    Order("page", "write the game as a web page", _has_report, _write_page),
    Order("hint", "suggest a move, and say why", lambda visit: visit.deciding, _hint),
    Order("auto", "play the hint", lambda visit: visit.deciding, _play_hint),
    Order(
        "notebook",
        "what is known of each colour",
        lambda visit: visit.knowledge,
        lambda visit, rest: Page.NOTEBOOK,
    ),
    Order(
        "guess COLOUR N",
        "note what you think it is worth",
        _unknown_colours,
        _guess,
        _unknown_colours,
    ),
    Order("say TEXT", "chat", lambda visit: visit.session.seat and visit.session.online, _say),
    Order(
        "drop [NAME]",
        "vote to go on without a player",
        lambda visit: _droppable(visit) or (visit.session.online and _open_motion(visit)),
        lambda visit, rest: visit.session.do(lambda seat: seat.vote(_motion(visit, rest))),
        _droppable,
        _confirm_drop,
    ),
    Order(
        "keep",
        "vote against dropping",
        lambda visit: visit.session.online and _open_motion(visit),
        lambda visit, rest: visit.session.do(lambda seat: seat.vote(KEEP)),
    ),
    Order("host", "host the table here", standing.may_host, lambda visit, rest: visit.host_here()),
    Order(
        "resign",
        "leave the game, and watch on",
        lambda visit: ways_out.may_resign(visit.session),
        lambda visit, rest: visit.session.do(lambda seat: seat.resign()),
        question=lambda visit, rest: "Resign? Your card is shown, and you come last.",
    ),
    Order(
        "abandon",
        "give the seat up for good",
        lambda visit: ways_out.may_abandon(visit.session),
        lambda visit, rest: visit.abandon(),
        question=lambda visit, rest: "Abandon the table? You could never take this seat back.",
    ),
    Order("table", "show the table", lambda visit: True, lambda visit, rest: Page.TABLE),
    Order("help", "the rules of this step", lambda visit: True, lambda visit, rest: Page.HELP),
    Order(
        "quit",
        "leave; a game in play keeps your seat",
        lambda visit: True,
        lambda visit, rest: visit.leave(),
        question=_confirm_quit,
    ),
)
