"""Whom the table waits for, and what this person can do about it."""

from collections.abc import Iterable

from carats.client.play.controller import HOSTLESS_SECONDS, Controller
from carats.client.session import ways_out
from carats.client.text.typeset import listed
from carats.legal import can_pay_bank
from carats.phase_words import TASKS
from carats.protocol.seat import admission
from carats.protocol.seat.seat import Seat
from carats.protocol.table.referee import Status
from carats.protocol.table.votes import Motion, Poll
from carats.state import Phase
from carats.view import View


def headline(controller: Controller) -> str:
    referee = controller.referee
    if controller.journal.concluded:
        return "The game is over"
    if controller.is_moving:
        return "Moving to the next table"
    if not controller.session.online and not referee.status.is_final:
        return "Waiting for the host"
    if view := controller.deciding:
        return f"Your move: {_task(view)}"
    if controller.in_lobby:
        return _lobby_headline(controller)
    if controller.journal.in_suspense or referee.position is None:
        return "Turning the cards" if referee.position else "Moving to the next table"
    waiting = f"Waiting for {_names(controller, referee.awaited)}"
    if referee.status is Status.DEALING:
        return f"{waiting} to deal"
    if referee.status is Status.DISCLOSING:
        return f"{waiting} to disclose a seed"
    if referee.position.call.needs_decision:
        return f"{waiting} to {TASKS[referee.position.state.phase].awaited}"
    return waiting


def _task(view: View) -> str:
    state, turn = view.state, view.state.turn
    match state.phase:
        case Phase.OPTION:
            return f"{turn.option}?"
        case Phase.LOT:
            return "put up a lot"
        case Phase.SEALED_BIDS | Phase.OPEN_BID:
            how = "seal a bid" if state.phase is Phase.SEALED_BIDS else "bid openly"
            return f"{how} for {turn.lot}"
        case Phase.CLOSE:
            return "take a bid, or sell to the bank" if can_pay_bank(state) else "take a bid"
        case Phase.CLAIM:
            return f"shed up to {state.insurance[view.seat]} of {turn.claims[0][1].gems}?"
    return "rank the colours, best first"


def _lobby_headline(controller: Controller) -> str:
    lobby, seat = controller.referee.lobby, controller.session.seat
    if seat and controller.is_opener:
        obstacle = admission.why_not_start(seat, controller.session.present)
        if obstacle and not controller.habits.solo:
            return f"Waiting: {obstacle}"
        return "Press Enter to start"
    if must_get_ready(controller):
        return "Press Enter when you are ready"
    return f"Waiting for {controller.referee.name_of(lobby.opener or b'')} to start"


def tip(controller: Controller) -> str:
    """How to answer, shown while nothing is typed."""
    if controller.is_opener:
        return "To change the table, type `bot`, `level hard` or `extensions all`."
    if (view := controller.deciding) is None:
        may_chat = controller.key and controller.company and controller.session.online
        chat = "To chat, begin with `say`." if may_chat else None
        return " ".join(
            filter(None, (chat, None if must_get_ready(controller) else way_out(controller)))
        )
    match view.state.phase:
        case Phase.OPTION:
            return "Type `take` or `decline`."
        case Phase.CLOSE:
            return f"Type `take` and a name{', or `bank`' * can_pay_bank(view.state)}."
        case Phase.CLAIM:
            return "Type the gems to shed, or `decline`."
        case Phase.GRIDS:
            return f"Type them in order, as in `{' '.join(map(str, view.state.colours))}`."
        case Phase.LOT:
            return f"Type items, as in `2 {view.colour} + gold`; `c1` in front picks the card."
    return f"Type 1 to 5 items, as in `2 {view.colour} + gold`."


def must_get_ready(controller: Controller) -> bool:
    """A seat that a start has overtaken is asked too: it countersigns only once it is ready."""
    referee = controller.referee
    early = controller.in_lobby or (referee.status is Status.DEALING)
    if not early or controller.key is None or controller.ready_at == referee.table:
        return False
    return controller.session.online and not referee.lobby.is_ready(controller.key)


def way_out(controller: Controller) -> str | None:
    """How to leave the table as it stands. None where its bots are about to move it on."""
    session, status = controller.session, controller.referee.status
    passing = status in (Status.DEALING, Status.DISCLOSING) and not controller.company
    if passing or controller.is_moving or (controller.journal.is_ending and status.is_final):
        return None
    if ways_out.may_resign(session):
        return "To leave, `quit` for now or `resign` for good."
    if ways_out.may_abandon(session) and controller.referee.seating:
        return "To leave, `quit` for now or `abandon` for good."
    return "To leave, type `quit`."


def trouble(controller: Controller) -> str | None:
    """What holds the table up, other than thinking, and the ways out."""
    session, seat = controller.session, controller.session.seat
    if controller.journal.concluded:
        return _rematch_offer(controller)
    if controller.referee.status.is_final or controller.is_moving:
        return None  # Whoever has gone is not needed.
    if not session.online:
        if controller.hostless_for < HOSTLESS_SECONDS or not may_host(controller):
            return "The host is out of reach. Trying again; no move is lost."
        return "The host has not come back. `host` hosts the table here; or wait, or `abandon`."
    opener = controller.referee.lobby.opener or b""
    if seat and controller.in_lobby and opener not in session.present:
        return (
            f"Only {controller.referee.name_of(opener)} can start, and is not connected. "
            "Wait; or `quit`, and join again to open a new table."
        )
    if seat is None or seat.number is None:
        return None
    if must_get_ready(controller):
        return "The opener has started. Press Enter to play, or `abandon` the table."
    if poll := seat.bound_by:
        return _undecided_vote(controller, poll)
    if motions := seat.open_motions():
        return _open_vote(controller, seat, motions[0][1])
    return _absence(controller)


def _rematch_offer(controller: Controller) -> str | None:
    on_offer = controller.referee.successor and controller.session.online
    return "A rematch is on offer: `rematch` joins it." if on_offer else None


def _undecided_vote(controller: Controller, poll: Poll) -> str:
    voters = [seat for seat in poll.position.state.in_play if poll.awaits(seat)]
    guests, present = poll.position.seating.guests, controller.session.present
    if absent := [seat for seat in voters if guests[seat].key not in present]:
        return (
            f"Your vote cannot be settled without {_names(controller, absent)}. Wait, or `abandon`."
        )
    if all(guests[seat].bot for seat in voters):
        return (
            f"Your vote waits for {_names(controller, voters)}. A bot votes when out of patience."
        )
    return f"Your vote waits for {_names(controller, voters)}. Wait, or `abandon`."


def _open_vote(controller: Controller, seat: Seat, motion: Motion) -> str:
    whom, backing = _names(controller, motion.drop), ways_out.seconding(controller.session, motion)
    if seat.why_not_vote(backing):
        return f"There is a vote to go on without {whom}, which you cannot second: `keep` declines."
    if backing != motion:
        return (
            f"A vote to go on without {whom} lacks a voter: `drop` moves to go on without "
            f"{_names(controller, backing.drop)}, `keep` declines."
        )
    return f"There is a vote to go on without {whom}: `drop` seconds it, `keep` declines."


def _absence(controller: Controller) -> str | None:
    session, status = controller.session, controller.referee.status
    away, seating = session.away(), controller.referee.seating
    assert seating is not None
    if all(seating.keys[seat] in controller.venue.running_bots for seat in away):
        return None  # Our own bots are connecting.
    if status is Status.DISCLOSING and away.keys().isdisjoint(controller.referee.awaited):
        return None
    names = _names(controller, away)
    if ways_out.motion_to_drop(session, away):
        return (
            f"Not connected: {names}. Running the same command brings them back; "
            "or type `drop` to call a vote to go on without them."
        )
    if status is Status.PLAYING and not ways_out.lacks_majority(session):
        return None
    if not ways_out.may_abandon(session):
        return f"Not connected: {names}. Wait, or `quit`."
    if status is Status.DEALING:
        return f"Not connected: {names}. The deal needs everyone: wait, or `abandon`."
    if status is Status.DISCLOSING:
        return f"Not connected: {names}. Wait, or `abandon` and leave the result provisional."
    return f"Too few are here to vote, so {_needed(controller)} must return. Wait, or `abandon`."


def _needed(controller: Controller) -> str:
    """How many of the absent it takes to make a majority."""
    state, away = controller.referee.state, controller.session.away()
    assert state is not None
    here = len(set(state.in_play) - set(away) - set(controller.referee.excusable))
    count = (len(away) - here) // 2 + 1
    if count == 1:
        return listed((state.names[seat] for seat in away), "or")
    return f"{count} of {_names(controller, away)}"


def may_host(controller: Controller) -> bool:
    stranded = not controller.session.online and controller.opening is not None
    return stranded and controller.session.has_seat_file and controller.venue.relay is None


def _names(controller: Controller, seats: Iterable[int]) -> str:
    state = controller.referee.state
    return listed(state.names[seat] for seat in seats) if state else ""
