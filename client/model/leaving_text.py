"""Words the ways to leave a game in play, each with its price, and where a handover stands."""

from carats.client.model.snapshot import Invitation, Snapshot
from carats.client.text import results
from carats.messages import Message, Text, sentences

_NO_TOKENS = Message("No tokens are at stake.")
_TOKENS_WHEN_HANDED = Message("After a handover, the tokens won or lost are still yours.")


def choices(now: Snapshot) -> list[Text]:
    """List the ways to leave for a person who quits, with the kindest to the others first."""
    keep = Message(
        "`yes`: keep my seat. The table waits for you, and may vote you out, into last place."
    )
    bot = Message("`handover bot`: a bot finishes your game, on a machine that sees your card.")
    code = Message("`handover code`: a friend finishes it, or you do on another machine.")
    resign = Message("`resign`: your card is shown, and you come last.")
    adjourn = Message("`adjourn`: if the others agree, you all go on another day.")
    handed = [bot, code] if now.handovers.machines else []
    tokens = sentences(_TOKENS_WHEN_HANDED if handed else None, _last_place_token_warning(now))
    return [
        *handed,
        *([adjourn] if now.adjournment.may_agree else []),
        keep,
        *([resign] if now.may.resign else []),
        tokens if _is_for_tokens(now) else _NO_TOKENS,
        *_duties(now),
    ]


def price_of_resigning(now: Snapshot) -> list[Text]:
    """Return the warnings and advice that go with the question whether to resign."""
    instead = Message("`handover bot` or `handover code` would have your game played on instead.")
    return [
        *([_last_place_token_warning(now)] if _is_for_tokens(now) else []),
        *([instead] if now.handovers.machines and not now.is_solo else []),
    ]


def price_of_handover(now: Snapshot, machine: int | None) -> list[Text]:
    """Warn of giving one's seat to a bot on that seat's machine, or for a code if it is None."""
    if machine is None:
        risk = Message(
            "Whoever has the code can read your card, bids and peeks, and sign in your name, "
            "for good. Until it is used the table waits, and may vote the seat out."
        )
    elif machine == now.seat:
        risk = Message("The bot plays only while this machine stays on. You cannot undo this.")
    else:
        risk = Message(
            "That machine can read your card, bids and peeks, and sign in your name. "
            "It gets a second vote, and if it goes, both seats stop. You cannot undo this."
        )
    score = Message("The seat's score stays yours, and so does the blame for any foul.")
    tokens = _TOKENS_WHEN_HANDED if _is_for_tokens(now) else _NO_TOKENS
    return [risk, sentences(score, tokens), *_duties(now)]


def price_of_taking() -> Message:
    """Return the warning for a person who is about to take over another's seat."""
    return Message(
        "The seat keeps its name, and its result counts for that name. "
        "Its earlier holder knows its card, and could still sign for it."
    )


def _is_for_tokens(now: Snapshot) -> bool:
    return now.state is not None and "sharks" in now.state.rules.extensions


def _last_place_token_warning(now: Snapshot) -> Message:
    assert now.state is not None
    rules = now.state.rules
    if rules.ante:
        return Message(
            "Whoever resigns or is voted out pays as the lowest score does: "
            "{stake} a point below the mean, and the ante of {ante}.",
            **results.stakes(rules),
        )
    return Message(
        "Whoever resigns or is voted out pays as the lowest score does: "
        "{stake} a point below the mean.",
        **results.stakes(rules),
    )


def _duties(now: Snapshot) -> list[Text]:
    """Say what the table needs of this machine, whoever has the person's seat."""
    if now.is_solo:
        return []
    if now.is_hosting:
        return [Message("This machine hosts the table: leave it on, or another must `host`.")]
    if now.house_bots:
        who = now.who(now.house_bots)
        return [Message("This machine plays for {who} too, so the game needs it on.", who=who)]
    return []


def how_to_take(invitation: Invitation | None) -> list[Text]:
    """Say how a friend takes a handed seat, with each command on a line of its own."""
    if invitation is None:
        return []
    heading = Message("To take your seat, a spectator types its seat code, and anyone else runs:")
    password = Message("They will be asked for the table's password.")
    return [heading, *invitation.commands, *[password] * invitation.has_password]


def waiting(now: Snapshot) -> Message | None:
    """Return the status line for a seat that waits for its code to be used, if one does."""
    unclaimed = now.handovers.unclaimed
    if not unclaimed or now.handovers.is_under_way or now.handovers.invitation:
        return None
    who = now.who(unclaimed)
    if now.is_spectator:
        return Message("To play for {who}, type the seat code that you were given.", who=who)
    if set(now.away) != set(unclaimed) or now.vote.motion or now.vote.waits_for is not None:
        return None  # There is more pressing trouble to tell.
    if now.vote.may_drop_the_absent:
        return Message(
            "Waiting for somebody to play for {who}, with the seat code. "
            "`drop` calls a vote to go on without them.",
            who=who,
        )
    return Message("Waiting for somebody to play for {who}, with the seat code.", who=who)


def holder_of(now: Snapshot, seat: int) -> Message | None:
    """Say in a few words who plays a seat now, if it has changed hands."""
    if seat in now.handovers.unclaimed:
        return Message("handed over")
    for holder in now.handovers.holders:
        if holder.seat == seat:
            if holder.name:
                return Message("now {name}", name=holder.name)
            owner = now.owners[seat]
            return Message("now {owner}'s bot", owner=owner) if owner else Message("now a bot")
    return None
