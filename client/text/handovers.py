"""Who played each seat, in words for the table and for the audit: handovers, and bots' owners."""

from collections.abc import Iterator

from carats.messages import Message, either
from carats.protocol import evidence
from carats.protocol.table.faults import Foul
from carats.protocol.table.handovers import Handover, Takeover
from carats.protocol.table.lobby import Guest
from carats.protocol.table.referee import Referee


def account(referee: Referee) -> Iterator[tuple[bytes, Message]]:
    """Yield a sentence for each handover and each takeover, with the id of its entry."""
    for handover in referee.handovers.in_order():
        yield handover.id, _describe_handover(referee, handover)
        if takeovers := referee.handovers.takeovers_of(handover):
            yield takeovers[0].id, _describe_takeover(referee.seated[handover.seat].name, takeovers)


def changes(referee: Referee) -> list[Message]:
    """Return a sentence for each handover and each takeover, in order."""
    return [sentence for _, sentence in account(referee)]


def _describe_handover(referee: Referee, handover: Handover) -> Message:
    name = referee.seated[handover.seat].name
    if handover.consent is None:
        return Message("{name}'s seat is handed over, under a seat code.", name=name)
    if (machine := referee.handovers.machine_of(handover)) is None:
        return Message("{name}'s seat is handed over to another machine.", name=name)
    if machine == handover.seat:
        return Message("{name}'s seat is handed over, and stays on its machine.", name=name)
    who = referee.seated[machine].name
    return Message("{name}'s seat is handed over to {who}'s machine.", name=name, who=who)


def _describe_takeover(name: str, takeovers: list[Takeover]) -> Message:
    if all(takeover.bot for takeover in takeovers):
        return Message("A bot takes {name}'s seat.", name=name)
    who = either(list(dict.fromkeys(takeover.name for takeover in takeovers)))
    return Message("{who} takes {name}'s seat.", who=who, name=name)


def bot_and_owner(referee: Referee, bot: Guest) -> Message:
    """Say that a seat is a bot, and whose machine knows its card."""
    if (owner := referee.owner_name(bot)) is None:
        return Message("{name} is a bot. Whose machine runs it is not stated.", name=bot.name)
    return Message("{name} is a bot on {owner}'s machine.", name=bot.name, owner=owner)


def bots(referee: Referee) -> list[Message]:
    """Return a sentence for each seat that a bot played, which says whose machine ran it."""
    return [bot_and_owner(referee, bot) for bot in filter(referee.is_played_by_bot, referee.seated)]


def doubt(referee: Referee, foul: Foul) -> Message | None:
    """Return a caveat for a foul, if another holder of the seat could have signed it."""
    if not evidence.is_signer_in_doubt(referee, foul):
        return None
    return Message("That seat was handed over, and the log cannot tell which holder signed.")
