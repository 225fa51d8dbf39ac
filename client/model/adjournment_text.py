"""What both fronts say while a game is adjourned, or may be."""

from carats.client.model.snapshot import Snapshot
from carats.messages import Message, listed, sentences


def trouble(snapshot: Snapshot) -> Message | None:
    adjournment = snapshot.adjournment
    who = listed(snapshot.names(adjournment.waits_for))
    if adjournment.is_adjourned:
        return _while_adjourned(snapshot, who)
    if not (adjournment.is_proposed and adjournment.may_refuse) or snapshot.vote.motion:
        return None
    if adjournment.may_agree:
        return Message("Stop now, and go on another day? `adjourn` agrees, `stay` plays on.")
    if not adjournment.waits_for:
        return Message("Too few are here to adjourn. `quit` keeps your seat; `stay` plays on.")
    return Message("Waiting for {who} to agree to adjourn. `stay` takes your word back.", who=who)


def _while_adjourned(snapshot: Snapshot, who: Message) -> Message:
    if not snapshot.is_online:
        waiting = Message("The game is adjourned, and its host is not back yet. Wait, or `quit`.")
        may_host = snapshot.is_host_overdue and snapshot.may.host
        return sentences(waiting, Message("`host` hosts the table here.") if may_host else None)
    if not snapshot.adjournment.may_resume:
        return Message("The game is adjourned until its players are back.")
    return Message(
        "The game is adjourned, and waits for {who}. Wait, or `quit`; "
        "`resume` stops waiting for anyone who will not come.",
        who=who,
    )
