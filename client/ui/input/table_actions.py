"""The typed words of a game in play and after it: help to think, chat, votes and leaving.

Each action calls the part of the `Controller` that does the work. `GAME_ACTIONS` and
`LOCAL_ACTIONS` are the lists that an `Interpreter` is given, in the order of the help page. The
snapshot of a local game permits no action that needs a controller.
"""

import re
from dataclasses import replace

from carats import numerals
from carats.client.model import leaving_text
from carats.client.model.snapshot import Snapshot
from carats.client.play.controller import Controller
from carats.client.play.local_game import LocalGame
from carats.client.session import ways_out
from carats.client.system import shell
from carats.client.ui.input import lobby_actions, notation
from carats.client.ui.input.interpreter import Action, Request, Suggestion, seat_code_in
from carats.client.ui.input.notation import WORDS
from carats.errors import CaratsError
from carats.items import VALUATIONS
from carats.messages import Message, either, listed, sentences
from carats.protocol.table.votes import KEEP
from carats.protocol.wire import codes
from carats.protocol.wire.text import folded
from carats.strategies import advice

_GUESS = re.compile(r"([^\W\d]+) *=? *(\W?\d.*)?")


@Action("next", Message("go on to the next step"), when=lambda now: now.is_coach_waiting)
def _next_coached_step(game: LocalGame, request: Request) -> None:
    game.go_on()


# After the game


@Action("rematch", Message("play again"), when=lambda now: now.may.rematch)
def _ask_for_rematch(game: Controller, request: Request) -> None:
    game.lobby.rematch()


_replay = Action("replay", Message("go through the game face up"), when=lambda now: now.may.review)
_debrief = Action("debrief", Message("why the game went as it did"), when=lambda now: now.debrief)


@Action("browser", Message("open the game as a web page"), when=lambda now: now.may.review)
def _open_web_page(game: Controller, request: Request) -> Message:
    shell.show(game.write_page())
    return shell.OPENING


@Action("page", Message("write the game as a web page"), when=lambda now: now.may.review)
def _write_web_page(game: Controller, request: Request) -> None:
    game.write_page()


# Help to think


@Action(
    "hint", Message("suggest a move, and say why"), when=lambda now: now.deciding and now.has_hints
)
def _suggest_move(game: Controller | LocalGame, request: Request) -> Suggestion:
    now = game.snapshot
    view = now.deciding
    assert view is not None
    if now.coaching and now.coaching.move:
        line = notation.write_move(now.coaching.move, view)
        return Suggestion(line, Message("This is the move that the coach means."))
    move, reason = advice.suggest_move(view)
    alternative = caveat = None
    if bluff := advice.suggest_bluff(view):
        line = notation.write_move(bluff.move, view)
        alternative = Message("Or try `{line}`. {reason}", line=line, reason=bluff.reason)
    if now.guesses:
        caveat = Message("(It goes by the bids, not by your guesses.)")
    return Suggestion(notation.write_move(move, view), sentences(reason, alternative, caveat))


@Action("auto", Message("make a sound move for you"), when=lambda now: now.deciding)
def _play_hinted_move(game: Controller | LocalGame, request: Request) -> None:
    game.play_hint()


_table = Action("table", Message("show the table"))
_help = Action("help", Message("the rules of this step"))
_notebook = Action(
    "notebook", Message("what is known of each colour"), when=lambda now: now.has_notebook
)


def _unknown_colours(now: Snapshot) -> list[str]:
    if (estimates := now.estimates) is None:
        return []
    return [notation.write_colour(kind) for kind in estimates.kinds if kind not in estimates.known]


@Action(
    "guess",
    Message("note what you think it is worth"),
    Message("COLOUR N"),
    when=_unknown_colours,
    choices=_unknown_colours,
)
def _record_guess(game: Controller | LocalGame, request: Request) -> Message:
    estimates, match = game.snapshot.estimates, _GUESS.fullmatch(request.rest)
    if estimates is None or match is None:
        raise CaratsError(
            Message("write a guess as `guess blue -10`, or `guess blue` to rub it out")
        )
    colour = notation.read_colour(match[1], estimates.state.colours)
    if colour in estimates.known:
        price = estimates.price(colour)
        raise CaratsError(
            Message("you know that {colour} is worth {price}", colour=colour, price=price)
        )
    if not match[2]:
        game.guesses.pop(colour, None)
        return Message("You have no guess for {colour}.", colour=colour)
    least, *_, most = VALUATIONS
    if not least <= (value := numerals.whole(match[2])) <= most:
        raise CaratsError(Message("a colour is worth {least} to {most:+}", least=least, most=most))
    game.guesses[colour] = value
    if not estimates.are_shown:
        return Message("`auto` now counts {colour} as {value:+}.", colour=colour, value=value)
    return Message("Lots and bids now count {colour} as {value:+}.", colour=colour, value=value)


# Playing with others


@Action("say", Message("chat"), Message("TEXT"), when=lambda now: now.may.say)
def _send_chat(game: Controller, request: Request) -> None:
    if not request.rest:
        raise CaratsError(Message("say what? As in `say good luck`"))
    game.session.chat(request.rest)


@Action(
    "drop",
    Message("vote to go on without a player"),
    Message("[NAME]"),
    when=lambda now: now.may.vote_to_drop,
    choices=lambda now: now.names(now.vote.candidates),
)
def _vote_to_drop(game: Controller, request: Request) -> None:
    state = game.session.referee.started.state
    named = notation.read_seat(request.rest, state) if request.rest else None
    motion = ways_out.requested_motion(game.session, named)
    whom = game.snapshot.who(motion.drop)
    question = Message("Vote to drop {whom}? The result would be provisional.", whom=whom)
    if request.confirm(question):
        game.session.do(lambda seat: seat.vote(motion))


@Action(
    "keep", Message("vote against dropping"), when=lambda now: now.is_online and now.vote.motion
)
def _vote_to_keep(game: Controller, request: Request) -> None:
    game.session.do(lambda seat: seat.vote(KEEP))


@Action("host", Message("host the table here"), when=lambda now: now.may.host)
def _take_over_hosting(game: Controller, request: Request) -> None:
    game.wants_to_host = True


# Leaving


def _machine(now: Snapshot, rest: str) -> int | None:
    """Read what follows `handover`: the seat whose machine runs the bot, or None for a code."""
    if now.handovers.limit:
        raise CaratsError(now.handovers.limit)
    kind, _, name = rest.partition(" ")
    machines = now.handovers.machines
    if folded(kind) in WORDS.by_code and not name:
        if now.is_solo:
            raise CaratsError(Message("nobody else can reach a game against bots alone"))
        return None
    if folded(kind) not in WORDS.to_bot:
        raise CaratsError(Message("type `handover bot`, or `handover code` for a person"))
    assert now.state is not None
    machine = notation.read_seat(name, now.state) if name else machines[0]
    if machine not in machines:
        who = either(now.names(machines))
        raise CaratsError(Message("a bot can run only on the machine of {who}", who=who))
    return machine


@Action(
    "handover",
    Message("let a bot or a friend play on"),
    Message("bot|code"),
    when=lambda now: now.handovers.machines or now.handovers.limit,
    choices=lambda now: [WORDS.to_bot[0], *[WORDS.by_code[0]] * (not now.is_solo)],
)
def _hand_seat_over(game: Controller, request: Request) -> None:
    now = game.snapshot
    if (machine := _machine(now, request.rest)) is None:
        question = Message("Give your seat up for a seat code?")
    elif machine == now.seat:
        question = Message("Give your seat to a bot on this machine?")
    else:
        question = Message("Give your seat to a bot on {who}'s machine?", who=now.who([machine]))
    if request.confirm(question, leaving_text.price_of_handover(now, machine)):
        game.handover.give(machine)


@Action(
    "seat",
    Message("take a seat that was handed over"),
    Message("CODE"),
    when=lambda now: now.may.take_seat,
)
def _take_seat(game: Controller, request: Request) -> None:
    """Take a seat. If none waits for a code, nothing is asked, since trying it can only fail."""
    if not request.rest:
        raise CaratsError(Message("type the seat code that the player gave you"))
    now, code = game.snapshot, codes.read_seat_code(seat_code_in(request.rest))
    if now.handovers.unclaimed and not now.is_scripted:
        who = either(now.names(now.handovers.unclaimed))
        question = Message("Sit down, and play for {who}?", who=who)
        if not request.confirm(question, [leaving_text.price_of_taking()]):
            return
    game.handover.take(code)


@Action(
    "resign",
    Message("leave the game, and watch on"),
    when=lambda now: now.may.resign,
    alternatives=("handover",),
)
def _resign(game: Controller, request: Request) -> None:
    question = Message("Resign? Your card is shown, and you come last.")
    if request.confirm(question, leaving_text.price_of_resigning(game.snapshot)):
        game.session.do(lambda seat: seat.resign())


@Action(
    "disclose",
    Message("show your cards, so that a spoiled deal can be checked"),
    when=lambda now: now.may.expose_deal,
)
def _disclose_cards(game: Controller, request: Request) -> None:
    if request.confirm(Message("Show everyone your cards? You cannot play on after that.")):
        game.session.do(lambda seat: seat.expose_deal())


@Action("abandon", Message("give the seat up for good"), when=lambda now: now.may.abandon)
def _abandon_seat(game: Controller, request: Request) -> None:
    if request.confirm(Message("Abandon the table? You could never take this seat back.")):
        game.departure.abandon()
        game.leave()


def _has_choices(now: Snapshot) -> bool:
    """Whether to show a person who quits the other ways to leave first."""
    if now.is_solo or now.is_scripted or now.handovers.is_under_way:
        return False
    if now.adjournment.is_adjourned or now.customs.is_slow:
        return False  # Leaving costs nothing then.
    return bool(now.handovers.machines or now.may.resign)


@Action(
    "quit",
    Message("leave; a game in play keeps your seat"),
    alternatives=("adjourn", "handover", "resign"),
    confirmations=("quit", "keep"),
)
def _quit(game: Controller | LocalGame, request: Request) -> None:
    now, is_sure = game.snapshot, True
    if now.is_opener and now.company and not now.customs.is_slow:
        names = listed(now.company)
        is_sure = request.confirm(Message("Leave, and close the table on {names}?", names=names))
    elif _has_choices(now):
        is_sure = request.confirm(Message("Leave, and keep your seat?"), leaving_text.choices(now))
    if is_sure:
        game.leave()


_ALL_BUT_QUIT = (
    *lobby_actions.ACTIONS,
    *(_next_coached_step, _ask_for_rematch, _replay, _debrief, _open_web_page, _write_web_page),
    *(_suggest_move, _play_hinted_move, _notebook, _record_guess),
    *(_send_chat, _vote_to_drop, _vote_to_keep, _take_over_hosting, _table, _help),
    *(_hand_seat_over, _take_seat, _resign, _disclose_cards, _abandon_seat),
)
GAME_ACTIONS = (*_ALL_BUT_QUIT, _quit)
LOCAL_ACTIONS = (*_ALL_BUT_QUIT, replace(_quit, summary=Message("leave")))
