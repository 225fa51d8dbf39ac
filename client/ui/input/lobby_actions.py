"""The typed words that arrange a table: its seats, rules and customs, nudges and adjourning."""

from contextlib import suppress
from dataclasses import replace

from carats import numerals
from carats.client.model.snapshot import Snapshot
from carats.client.play.controller import Controller
from carats.client.storage import paths, rules_files
from carats.client.text import keywords
from carats.client.ui.input import notation
from carats.client.ui.input.interpreter import Action, Request
from carats.client.ui.input.notation import WORDS
from carats.errors import CaratsError
from carats.messages import Message, joined, listed
from carats.rules import SEAT_COUNTS, Rules, read_extensions

_EXTENSIONS = {"all": WORDS.every, "none": WORDS.not_one, **keywords.EXTENSIONS}


def _may_change_table(now: Snapshot) -> bool:
    return now.may.change_table


def _table_rules(now: Snapshot) -> Rules:
    assert now.table is not None
    return now.table.rules


def _other_names(now: Snapshot) -> list[str]:
    return [guest.name for guest in now.lobby.others] if now.lobby else []


# Who sits at the table


@Action("start", Message("start the game"), when=_may_change_table)
def _start_game(game: Controller, request: Request) -> None:
    game.lobby.start()


@Action("ready", Message("say that you are ready"), when=lambda now: now.may.get_ready)
def _mark_ready(game: Controller, request: Request) -> None:
    game.session.do(lambda seat: seat.set_ready(True))


@Action("wait", Message("take your ready mark back"), when=lambda now: now.may.stop_being_ready)
def _mark_not_ready(game: Controller, request: Request) -> None:
    game.session.do(lambda seat: seat.set_ready(False))


@Action("bot", Message("add a bot"), when=lambda now: now.may.add_bot)
def _add_bot(game: Controller, request: Request) -> None:
    game.lobby.add_bots(1)


@Action(
    "remove",
    Message("remove a bot or a player"),
    Message("NAME"),
    when=lambda now: _may_change_table(now) and _other_names(now),
    choices=_other_names,
)
def _remove(game: Controller, request: Request) -> None:
    now = game.snapshot
    assert now.lobby is not None
    guest = now.lobby.others[notation.read_name(request.rest, _other_names(now))]
    question = Message("Send {name} away from the table?", name=guest.name)
    if guest.is_bot or request.confirm(question):
        game.lobby.remove(guest.key)


@Action(
    "level",
    Message("easy, normal or hard bots"),
    Message("LEVEL"),
    when=_may_change_table,
    choices=lambda now: keywords.written(keywords.LEVELS),
)
def _set_level(game: Controller, request: Request) -> None:
    game.lobby.set_level(keywords.chosen(request.rest, keywords.LEVELS, Message("unknown level")))


@Action(
    "players",
    Message("the number of seats, or any"),
    Message("N"),
    when=_may_change_table,
    choices=lambda now: [*map(str, _table_rules(now).seat_counts), WORDS.any_number[0]],
)
def _set_players(game: Controller, request: Request) -> None:
    game.lobby.set_players(_read_seat_count(request.rest))


def _read_seat_count(typed: str) -> int | None:
    if typed.lower() in WORDS.any_number:
        return None
    with suppress(numerals.NotANumber):
        if (count := numerals.whole(typed)) in SEAT_COUNTS:
            return count
    least, *_, most = SEAT_COUNTS
    raise CaratsError(Message("give {least} to {most} players, or `any`", least=least, most=most))


# The rules and the customs


@Action(
    "extensions",
    Message("some, all or none"),
    Message("A,B"),
    when=_may_change_table,
    choices=lambda now: keywords.written(_EXTENSIONS),
)
def _set_extensions(game: Controller, request: Request) -> None:
    if not request.rest:
        names = joined(", ", keywords.EXTENSIONS.values())
        raise CaratsError(
            Message("name the extensions: `all`, `none`, or some of {names}", names=names)
        )
    problem, words = Message("unknown extension"), request.rest.replace(",", " ").split()
    named = [keywords.chosen(word, _EXTENSIONS, problem) for word in words]
    chosen = read_extensions("extensions", named)
    game.lobby.set_rules(replace(_table_rules(game.snapshot), extensions=chosen))


def _set_tokens(game: Controller, request: Request) -> None:
    """Set the stake or the ante, and turn on sharks, the only extension that uses them."""
    rules = _table_rules(game.snapshot)
    changes = {request.action.word: request.rest, "extensions": [*rules.extensions, "sharks"]}
    game.lobby.set_rules(Rules.from_data(rules.to_data() | changes))


_stake = Action(
    "stake",
    Message("play sharks for this many tokens a point"),
    Message("N"),
    when=_may_change_table,
    choices=lambda now: ["1", "2", "5"],
    run=_set_tokens,
)
_ante = Action(
    "ante",
    Message("play sharks with this ante"),
    Message("N"),
    when=_may_change_table,
    choices=lambda now: ["0", "10", "50"],
    run=_set_tokens,
)


@Action("rules", Message("play by a rules file"), Message("FILE"), when=_may_change_table)
def _load_rules_file(game: Controller, request: Request) -> None:
    if not request.rest:
        raise CaratsError(Message("name a rules file; `carats rules --template` prints one"))
    game.lobby.set_rules(rules_files.read(paths.read(request.rest), may_wait=False))


@Action(
    "clock",
    Message("a limit on every move, or off"),
    Message("SECONDS"),
    when=_may_change_table,
    choices=lambda now: [
        "30",
        "60",
        "120",
        f"1 {WORDS.clock_units[notation.DAY][1]}",
        WORDS.off[0],
    ],
)
def _set_clock(game: Controller, request: Request) -> None:
    game.lobby.set_customs(game.snapshot.customs._replace(clock=notation.read_clock(request.rest)))


@Action(
    "assist",
    Message("help on screens: all, tally or none"),
    Message("LEVEL"),
    when=_may_change_table,
    choices=lambda now: keywords.written(WORDS.help_levels),
)
def _set_help_level(game: Controller, request: Request) -> None:
    game.lobby.set_customs(game.snapshot.customs._replace(help=notation.read_help(request.rest)))


# Waiting for the others


@Action(
    "nudge",
    Message("ring for a player who is awaited"),
    Message("[NAME]"),
    when=lambda now: now.nudgeable,
    choices=lambda now: now.nudgeable,
)
def _nudge_player(game: Controller, request: Request) -> None:
    now = game.snapshot
    guests = [guest.name for guest in now.lobby.guests] if now.lobby else []
    names = list(now.state.names) if now.state else guests
    name = names[notation.read_name(request.rest, names)] if request.rest else None
    if name and name not in now.nudgeable:
        raise CaratsError(Message("you can nudge only {who} now", who=listed(now.nudgeable)))
    game.table.nudger.nudge(name)


@Action(
    "adjourn", Message("stop, to go on another day"), when=lambda now: now.adjournment.may_agree
)
def _agree_to_adjourn(game: Controller, request: Request) -> None:
    adjournment = game.snapshot.adjournment
    who = game.snapshot.who(adjournment.unasked)
    question = Message("{who} cannot be asked. Propose to adjourn all the same?", who=who)
    if adjournment.is_proposed or not adjournment.unasked or request.confirm(question):
        game.table.adjourner.agree()


@Action("stay", Message("play on, and do not adjourn"), when=lambda now: now.adjournment.may_refuse)
def _refuse_to_adjourn(game: Controller, request: Request) -> None:
    game.table.adjourner.refuse()


@Action(
    "resume",
    Message("stop waiting for everyone to be back"),
    when=lambda now: now.adjournment.may_resume,
)
def _resume_adjourned_game(game: Controller, request: Request) -> None:
    who = game.snapshot.who(game.snapshot.adjournment.waits_for)
    if request.confirm(Message("Stop waiting for {who}, who could then be voted out?", who=who)):
        game.table.adjourner.resume()


ACTIONS = (
    *(_start_game, _mark_ready, _mark_not_ready, _add_bot, _remove, _set_level, _set_players),
    *(_set_extensions, _stake, _ante, _load_rules_file, _set_clock, _set_help_level),
    *(_nudge_player, _agree_to_adjourn, _refuse_to_adjourn, _resume_adjourned_game),
)
