"""The actions that keep an evening moving: the customs, nudges and adjourning."""

import re
from contextlib import suppress

from carats import numerals
from carats.client.model.snapshot import Snapshot
from carats.client.text import keywords
from carats.client.ui.input import notation
from carats.client.ui.input.actions import Action, Controls
from carats.client.ui.input.vocabulary import WORDS
from carats.errors import CaratsError
from carats.messages import Message, listed
from carats.protocol.table.customs import CLOCK_SECONDS, Help
from carats.protocol.wire.text import folded

_NUMBER_AND_UNIT = re.compile(r"(.*?) *([^\W\d_]*)", re.DOTALL)


def read_clock(typed: str) -> int | None:
    """Seconds, from "45", "45 s" or "1.5 min"; or None, from "off"."""
    words = folded(typed.strip())
    if words in WORDS.off:
        return None
    match = _NUMBER_AND_UNIT.fullmatch(words)
    if match and (unit := keywords.meaning(match[2], WORDS.clock_units) if match[2] else 1):
        with suppress(numerals.NotANumber):
            seconds = numerals.read(match[1]) * unit
            if seconds == 0:
                return None
            if CLOCK_SECONDS[0] <= seconds <= CLOCK_SECONDS[-1] and seconds == int(seconds):
                return int(seconds)
    raise CaratsError(
        Message(
            "give {least} to {most} whole seconds, as in `30` or `2 min`; or `off`",
            least=CLOCK_SECONDS[0],
            most=CLOCK_SECONDS[-1],
        )
    )


def read_help(typed: str) -> Help:
    if typed.strip() in WORDS.off:
        return Help.NONE
    return keywords.chosen(typed.strip(), WORDS.help_levels, Message("unknown level of help"))


def why_withheld(word: str, now: Snapshot) -> Message | None:
    """Why the table's customs rule an action out, if they do."""
    if word == "hint" and not now.has_hints:
        return Message("this table plays without hints. `auto` moves by what you have seen")
    if word == "notebook" and now.is_dealt and not now.has_notebook:
        return Message("this table plays without the notebook")
    return None


def _set_clock(controls: Controls, rest: str) -> None:
    controls.set_customs(controls.snapshot.customs._replace(clock=read_clock(rest)))


def _set_help(controls: Controls, rest: str) -> None:
    controls.set_customs(controls.snapshot.customs._replace(help=read_help(rest)))


def _nudge(controls: Controls, rest: str) -> None:
    now = controls.snapshot
    guests = [guest.name for guest in now.lobby.guests] if now.lobby else []
    names = list(now.state.names) if now.state else guests
    name = names[notation.read_name(rest, names)] if rest else None
    if name and name not in now.nudgeable:
        raise CaratsError(Message("you can nudge only {who} now", who=listed(now.nudgeable)))
    controls.nudge(name)


def _confirm_adjourning(now: Snapshot, rest: str) -> Message | None:
    if now.adjournment.is_proposed or not now.adjournment.unasked:
        return None
    who = listed(now.names(now.adjournment.unasked))
    return Message("{who} cannot be asked. Propose to adjourn all the same?", who=who)


def _confirm_resuming(now: Snapshot, rest: str) -> Message:
    who = listed(now.names(now.adjournment.waits_for))
    return Message("Stop waiting for {who}, who could then be voted out?", who=who)


ACTIONS = (
    Action(
        "clock",
        Message("a limit on every move, or off"),
        lambda now: now.may.change_table,
        _set_clock,
        argument=Message("SECONDS"),
        choices=lambda now: ["30", "60", "120", WORDS.off[0]],
    ),
    Action(
        "assist",
        Message("help on screens: all, tally or none"),
        lambda now: now.may.change_table,
        _set_help,
        argument=Message("LEVEL"),
        choices=lambda now: keywords.written(WORDS.help_levels),
    ),
    Action(
        "nudge",
        Message("ring for a player who is awaited"),
        lambda now: now.nudgeable,
        _nudge,
        argument=Message("[NAME]"),
        choices=lambda now: now.nudgeable,
    ),
    Action(
        "adjourn",
        Message("stop, to go on another day"),
        lambda now: now.adjournment.may_agree,
        lambda controls, rest: controls.agree_to_adjourn(),
        question=_confirm_adjourning,
    ),
    Action(
        "stay",
        Message("play on, and do not adjourn"),
        lambda now: now.adjournment.may_refuse,
        lambda controls, rest: controls.refuse_to_adjourn(),
    ),
    Action(
        "resume",
        Message("stop waiting for everyone to be back"),
        lambda now: now.adjournment.may_resume,
        lambda controls, rest: controls.resume(),
        question=_confirm_resuming,
    ),
)
