"""Words a table's status for both fronts: whom it waits for, and what this person can do."""

from carats.client.model import leaving_text
from carats.client.model.snapshot import Lobby, Proofs, Seats, Snapshot
from carats.client.text.lessons import PHASE_TEXTS
from carats.messages import Message, Plural, either, listed, sentences
from carats.protocol.table.referee import Status


def headline(snapshot: Snapshot) -> Message:
    """Say in a few words what the player must do now, or what the table is waiting for."""
    state, moving = snapshot.state, Message("Moving to the next table")
    if snapshot.is_coach_waiting:
        return Message("Press Enter to go on")
    if snapshot.is_concluded:
        return Message("The game is over")
    if snapshot.is_moving:
        return moving
    if snapshot.handovers.is_under_way and not snapshot.is_deciding:
        return Message("The seat is changing hands")
    if snapshot.adjournment.is_adjourned:
        return Message("The game is adjourned")
    if not snapshot.is_online and not snapshot.stage.is_final:
        return Message("Waiting for the host")
    if view := snapshot.deciding:
        return PHASE_TEXTS[view.state.phase].task(view)
    if snapshot.lobby:
        return _lobby_headline(snapshot, snapshot.lobby)
    if state is None:
        return moving
    if snapshot.in_suspense:
        return Message("Turning the cards")
    who = snapshot.who(snapshot.awaited)
    if snapshot.stage is Status.DEALING:
        return _dealing_headline(snapshot.proofs, who)
    if snapshot.stage is Status.DISCLOSING:
        return Message("Waiting for {who} to disclose a seed", who=who)
    if snapshot.needs_decision:
        return PHASE_TEXTS[state.phase].waiting(who)
    return Message("Waiting for {who}", who=who)


def call(snapshot: Snapshot) -> Message:
    """Return the headline as a sentence, with its full stop or question mark."""
    view, words = snapshot.deciding, headline(snapshot)
    is_question = view and PHASE_TEXTS[view.state.phase].is_question
    return words if is_question else Message("{headline}.", headline=words)


def _dealing_headline(proofs: Proofs, awaited: Message) -> Message:
    if not proofs.are_awaited:
        return Message("Waiting for {who} to deal", who=awaited)
    if proofs.is_working:
        done = {"made": proofs.made, "good": proofs.good, "all": proofs.expected}
        return Message("Proving the deal: {made} of {all} proofs made, {good} checked", **done)
    return Message("Waiting for {who} to prove the deal", who=awaited)


def _lobby_headline(snapshot: Snapshot, lobby: Lobby) -> Message:
    if lobby.is_yours:
        if lobby.obstacle and not snapshot.is_solo:
            return Message("Waiting: {obstacle}", obstacle=lobby.obstacle)
        return Message("Press Enter to start")
    if snapshot.must_get_ready:
        return Message("Press Enter when you are ready")
    assert snapshot.table is not None
    return Message("Waiting for {opener} to start", opener=snapshot.table.opener)


def tip(snapshot: Snapshot) -> Message | None:
    """Return advice on what to type now, to show while the input line is empty."""
    if snapshot.is_opener:
        return Message("Try `bot`, `level hard` or `extensions all`; `help` explains every word.")
    if view := snapshot.deciding:
        return PHASE_TEXTS[view.state.phase].tip(view)
    chat = Message("To chat, begin with `say`.") if snapshot.may.say and snapshot.company else None
    if snapshot.nudgeable and not snapshot.lobby:
        chat = Message("`say` chats, and `nudge` rings.")
    leave = None if snapshot.must_get_ready else way_out(snapshot)
    return sentences(chat, leave) if chat or leave else None


def way_out(snapshot: Snapshot) -> Message | None:
    """Say how to leave the table now, or return None if it is about to move on by itself."""
    passing = snapshot.stage in (Status.DEALING, Status.DISCLOSING) and not snapshot.company
    if passing or snapshot.is_moving or (snapshot.is_ending and snapshot.stage.is_final):
        return None
    if snapshot.handovers.is_under_way:
        return None
    if snapshot.lobby and snapshot.may.abandon and snapshot.customs.is_slow:
        return Message("To leave, `quit` for now or `abandon` for good.")
    if snapshot.may.resign and not snapshot.is_solo:
        return Message("To leave, `quit` for now; `handover` or `resign` for good.")
    if snapshot.may.resign:
        return Message("To leave, `quit` for now or `resign` for good.")
    if snapshot.may.abandon and snapshot.state:
        return Message("To leave, `quit` for now or `abandon` for good.")
    return Message("To leave, type `quit`.")


def trouble(snapshot: Snapshot) -> Message | None:
    """Say what holds the table up, other than a player's thinking, and what can be done."""
    if snapshot.is_concluded and snapshot.is_online:
        return _rematch_headline(snapshot)
    is_leaving = snapshot.is_moving or snapshot.adjournment.must_leave
    if snapshot.is_concluded or snapshot.stage.is_final or is_leaving:
        return None  # Whoever has gone is not needed.
    if snapshot.vote.is_against_you and snapshot.is_deciding:
        return Message("There is a vote to go on without you: move now to keep your seat.")
    if adjourning := _adjournment(snapshot):
        return adjourning
    if snapshot.handovers.is_under_way and not snapshot.is_host_overdue:
        return None  # It takes a new connection, and the table's troubles will be another's.
    if not snapshot.is_online:
        if snapshot.is_host_overdue and snapshot.may.host:
            return Message(
                "The host has not come back. `host` hosts the table here; or wait, or `abandon`."
            )
        return Message("The host is out of reach. Trying again; no move is lost.")
    if handover := leaving_text.waiting(snapshot):
        return handover
    table, lobby = snapshot.table, snapshot.lobby
    if table and lobby and not lobby.opener_is_connected and not snapshot.is_spectator:
        return Message(
            "Only {opener} can start, and is not connected. "
            "Wait; or `quit`, and join again to open a new table.",
            opener=table.opener,
        )
    return None if snapshot.seat is None else _trouble_of_seat(snapshot)


def _trouble_of_seat(snapshot: Snapshot) -> Message | None:
    """Say what holds a started game up, to a person who has a seat in it."""
    if snapshot.must_get_ready:
        return Message("The opener has started. Press Enter to play, or `abandon` the table.")
    if snapshot.may.expose_deal:
        return Message(
            "The deal has gone wrong. `disclose` shows your cards, to find who cheated; "
            "or `abandon`."
        )
    if failed := snapshot.proofs.failed:
        return Plural(
            "The proof of {who} has failed, so no card is dealt. Wait, or `abandon`.",
            "The proofs of {who} have failed, so no card is dealt. Wait, or `abandon`.",
            len(failed),
            who=snapshot.who(failed),
        )
    if snapshot.vote.waits_for is not None:
        return _undecided_vote_headline(snapshot, snapshot.vote.waits_for)
    return _open_vote_headline(snapshot) if snapshot.vote.motion else _absence(snapshot)


def _rematch_headline(snapshot: Snapshot) -> Message | None:
    asked_by, has_asked, opener = snapshot.rematch
    if has_asked:
        is_awaited = opener and not snapshot.is_rematch_offered
        return (
            Message("Waiting for {who} to open the next table.", who=opener) if is_awaited else None
        )
    if snapshot.is_rematch_offered or (asked_by and opener and snapshot.may.rematch):
        return Message("A rematch is on offer: `rematch` joins it.")
    if asked_by and snapshot.may.rematch:
        return Message(
            "A rematch is on offer from {who}: `rematch` opens it.", who=listed(asked_by)
        )
    return None


def _undecided_vote_headline(snapshot: Snapshot, voters: Seats) -> Message:
    if absent := tuple(seat for seat in voters if seat not in snapshot.connected):
        who = snapshot.who(absent)
        return Message("Your vote cannot be settled without {who}. Wait, or `abandon`.", who=who)
    who = snapshot.who(voters)
    if set(voters) <= set(snapshot.bots) and not snapshot.customs.is_slow:
        return Message("Your vote waits for {who}. Bots vote within half a minute.", who=who)
    return Message("Your vote waits for {who}. Wait, or `abandon`.", who=who)


def _open_vote_headline(snapshot: Snapshot) -> Message:
    vote, whom = snapshot.vote, snapshot.who(snapshot.vote.motion)
    if vote.is_early:
        return Message("A vote to go on without {whom} waits until their time is up.", whom=whom)
    if not vote.may_back:
        return Message(
            "There is a vote to go on without {whom}, which you cannot second: `keep` declines.",
            whom=whom,
        )
    if vote.backing != vote.motion:
        return Message(
            "A vote to go on without {whom} lacks a voter: "
            "`drop` moves to go on without {all}, `keep` declines.",
            whom=whom,
            all=snapshot.who(vote.backing),
        )
    return Message(
        "There is a vote to go on without {whom}: `drop` seconds it, `keep` declines.", whom=whom
    )


def _absence(snapshot: Snapshot) -> Message | None:
    """Say who is disconnected and what can be done, if their absence matters."""
    away, stage, needed = set(snapshot.away), snapshot.stage, snapshot.vote.returns_needed
    if away <= set(snapshot.house_bots):
        return None  # Nobody is missing but our own bots, which are connecting.
    if stage is Status.DISCLOSING and away.isdisjoint(snapshot.awaited):
        return None
    who = snapshot.who(snapshot.away)
    if snapshot.customs.is_slow:
        vote = Message("Wait, or type `drop` to call a vote to go on without them.")
        way = vote if snapshot.vote.may_drop_the_absent else Message("Wait, or `abandon`.")
        return sentences(Message("The time is up for {who}.", who=who), way)
    if snapshot.vote.may_drop_the_absent:
        return Message(
            "Not connected: {who}. Running the same command brings them back; "
            "or type `drop` to call a vote to go on without them.",
            who=who,
        )
    if stage is Status.PLAYING and not needed:
        return None
    if not snapshot.may.abandon:
        return Message("Not connected: {who}. Wait, or `quit`.", who=who)
    if stage is Status.DEALING:
        return Message(
            "Not connected: {who}. The deal needs everyone: wait, or `abandon`.", who=who
        )
    if stage is Status.DISCLOSING:
        return Message(
            "Not connected: {who}. Wait, or `abandon` and leave the result provisional.", who=who
        )
    if needed == 1:
        anyone = either(snapshot.names(snapshot.away))
        return Message(
            "Too few are here to vote, so {who} must return. Wait, or `abandon`.", who=anyone
        )
    return Message(
        "Too few are here to vote, so {count} of {who} must return. Wait, or `abandon`.",
        count=needed,
        who=who,
    )


def _adjournment(snapshot: Snapshot) -> Message | None:
    """Say what can be done while the game is adjourned, or while that is proposed."""
    adjournment = snapshot.adjournment
    who = snapshot.who(adjournment.waits_for)
    if adjournment.is_adjourned and not snapshot.is_online:
        waiting = Message("The game is adjourned, and its host is not back yet. Wait, or `quit`.")
        may_host = snapshot.is_host_overdue and snapshot.may.host
        return sentences(waiting, Message("`host` hosts the table here.") if may_host else None)
    if adjournment.may_resume:
        return Message(
            "The game is adjourned, and waits for {who}. Wait, or `quit`; "
            "`resume` stops waiting for anyone who will not come.",
            who=who,
        )
    if adjournment.is_adjourned:
        return Message("The game is adjourned until its players are back.")
    if not adjournment.may_refuse or snapshot.vote.motion:
        return None
    if adjournment.may_agree:
        return Message("Stop now, and go on another day? `adjourn` agrees, `stay` plays on.")
    if not adjournment.waits_for:
        return Message("Too few are here to adjourn. `quit` keeps your seat; `stay` plays on.")
    return Message("Waiting for {who} to agree to adjourn. `stay` takes your word back.", who=who)
