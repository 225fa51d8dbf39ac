"""What both fronts say of the table's customs and its clock."""

import math
import time

from carats.client.model.snapshot import Snapshot
from carats.messages import InContext, Message, Plural, listed, sentences
from carats.protocol.table.customs import NO_CUSTOMS, Customs, Help

_HELP = {
    Help.ALL: InContext("help", "all"),
    Help.TALLY: Message("only the notebook's tally"),
    Help.NONE: InContext("help", "none"),
}


def summary(customs: Customs) -> Message:
    clock = Message("{seconds} s a move", seconds=customs.clock)
    return Message(
        "Clock: {clock}. Help: {help}.",
        clock=clock if customs.clock else InContext("a clock", "none"),
        help=_HELP[customs.help],
    )


def terms(snapshot: Snapshot) -> Message | None:
    """The customs, if there are any, and the people whose clients will not keep them."""
    if snapshot.customs == NO_CUSTOMS:
        return None
    if snapshot.lobby:
        names = [g.name for g in snapshot.lobby.guests if not (g.keeps_customs or g.is_bot)]
    else:
        names = snapshot.names(tuple(s for s in snapshot.without_customs if s not in snapshot.bots))
    exempt = Plural(
        "{who} has an older Carats, with no such clock and full help.",
        "{who} have an older Carats, with no such clock and full help.",
        len(names),
        who=listed(names),
    )
    return sentences(summary(snapshot.customs), exempt if names else None)


def time_is_up(snapshot: Snapshot) -> Message:
    if snapshot.has_hints:
        return Message("Your time is up, so the hint is played.")
    return Message("Your time is up, so a move is made from what you have seen.")


def time_left(snapshot: Snapshot) -> Message | None:
    if (seconds := seconds_left(snapshot)) is None:
        return None
    if snapshot.is_deciding:
        return Message("You have {seconds} s.", seconds=seconds)
    return Message("Time left: {seconds} s.", seconds=seconds)


def seconds_left(snapshot: Snapshot) -> int | None:
    if snapshot.deadline is None:
        return None
    return max(0, math.ceil(snapshot.deadline - time.monotonic()))
