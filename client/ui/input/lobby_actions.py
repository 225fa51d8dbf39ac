"""The actions of the lobby: getting ready, and the opener's choice of seats and rules."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from carats import numerals
from carats.client.model.snapshot import Guest, Snapshot
from carats.client.storage import paths, rules_files
from carats.client.text import keywords
from carats.client.ui.input import notation
from carats.client.ui.input.actions import Action, Controls
from carats.client.ui.input.vocabulary import WORDS
from carats.errors import CaratsError
from carats.messages import Message, joined
from carats.rules import SEAT_COUNTS, Rules, read_extensions

_EXTENSIONS = {"all": WORDS.every, "none": WORDS.not_one, **keywords.EXTENSIONS}


def _rules(now: Snapshot) -> Rules:
    assert now.table is not None
    return now.table.rules


def _other_names(now: Snapshot) -> list[str]:
    return [guest.name for guest in now.lobby.others] if now.lobby else []


def _guest(now: Snapshot, typed: str) -> Guest:
    assert now.lobby is not None
    return now.lobby.others[notation.read_name(typed, _other_names(now))]


def _confirm_removal(now: Snapshot, typed: str) -> Message | None:
    guest = _guest(now, typed)
    return None if guest.is_bot else Message("Send {name} away from the table?", name=guest.name)


def _level(typed: str) -> str:
    return keywords.chosen(typed, keywords.LEVELS, Message("unknown level"))


def _seat_count(typed: str) -> int | None:
    if typed.lower() in WORDS.any_number:
        return None
    with suppress(numerals.NotANumber):
        if (count := numerals.whole(typed)) in SEAT_COUNTS:
            return count
    least, *_, most = SEAT_COUNTS
    raise CaratsError(Message("give {least} to {most} players, or `any`", least=least, most=most))


def _set_extensions(controls: Controls, typed: str) -> None:
    if not typed:
        names = joined(", ", keywords.EXTENSIONS.values())
        raise CaratsError(
            Message("name the extensions: `all`, `none`, or some of {names}", names=names)
        )
    problem, words = Message("unknown extension"), typed.replace(",", " ").split()
    named = [keywords.chosen(word, _EXTENSIONS, problem) for word in words]
    chosen = read_extensions("extensions", named)
    controls.set_rules(replace(_rules(controls.snapshot), extensions=chosen))


def _set_tokens(key: str, controls: Controls, typed: str) -> None:
    """Only sharks is played for tokens, so naming some turns it on."""
    rules = _rules(controls.snapshot)
    changes = {key: typed, "extensions": [*rules.extensions, "sharks"]}
    controls.set_rules(Rules.from_data(rules.to_data() | changes))


def _load_rules(controls: Controls, typed: str) -> None:
    if not typed:
        raise CaratsError(Message("name a rules file; `carats rules --template` prints one"))
    controls.set_rules(rules_files.read(paths.read(typed), may_wait=False))


ACTIONS = (
    Action(
        "start",
        Message("start the game"),
        lambda now: now.may.change_table,
        lambda controls, rest: controls.start(),
    ),
    Action(
        "ready",
        Message("say that you are ready"),
        lambda now: now.may.get_ready,
        lambda controls, rest: controls.set_ready(True),
    ),
    Action(
        "wait",
        Message("take your ready mark back"),
        lambda now: now.may.stop_being_ready,
        lambda controls, rest: controls.set_ready(False),
    ),
    Action(
        "bot",
        Message("add a bot"),
        lambda now: now.may.add_bot,
        lambda controls, rest: controls.add_bot(),
    ),
    Action(
        "remove",
        Message("remove a bot or a player"),
        lambda now: now.may.change_table and _other_names(now),
        lambda controls, rest: controls.remove(_guest(controls.snapshot, rest)),
        argument=Message("NAME"),
        choices=_other_names,
        question=_confirm_removal,
    ),
    Action(
        "level",
        Message("easy, normal or hard bots"),
        lambda now: now.may.change_table,
        lambda controls, rest: controls.set_level(_level(rest)),
        argument=Message("LEVEL"),
        choices=lambda now: keywords.written(keywords.LEVELS),
    ),
    Action(
        "players",
        Message("the number of seats, or any"),
        lambda now: now.may.change_table,
        lambda controls, rest: controls.set_players(_seat_count(rest)),
        argument=Message("N"),
        choices=lambda now: [*map(str, _rules(now).seat_counts), WORDS.any_number[0]],
    ),
    Action(
        "extensions",
        Message("some, all or none"),
        lambda now: now.may.change_table,
        _set_extensions,
        argument=Message("A,B"),
        choices=lambda now: keywords.written(_EXTENSIONS),
    ),
    Action(
        "stake",
        Message("play sharks for this many tokens a point"),
        lambda now: now.may.change_table,
        partial(_set_tokens, "stake"),
        argument=Message("N"),
        choices=lambda now: ["1", "2", "5"],
    ),
    Action(
        "ante",
        Message("play sharks with this ante"),
        lambda now: now.may.change_table,
        partial(_set_tokens, "ante"),
        argument=Message("N"),
        choices=lambda now: ["0", "10", "50"],
    ),
    Action(
        "rules",
        Message("play by a rules file"),
        lambda now: now.may.change_table,
        _load_rules,
        argument=Message("FILE"),
    ),
)
