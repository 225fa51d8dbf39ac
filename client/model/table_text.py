"""Words the facts of a table for both the full screen and plain mode.

That covers the game's progress, the customs, the lobby and the evening's standings.
"""

import math
from collections import Counter

from carats import events
from carats.client.model.snapshot import Guest, Invitation, Snapshot, Standings
from carats.client.reports.ledger import account_rows
from carats.client.text import keywords, lessons, lines, phrases, results
from carats.client.text.lines import Line
from carats.client.text.typeset import cells, indented
from carats.extensions import insurance
from carats.items import GEMS, Colour, gold
from carats.messages import InContext, Message, Plural, clauses, either, joined, sentences, word
from carats.narration import round_title
from carats.protocol.table.lobby import NO_CUSTOMS, Customs, Help
from carats.rules import MIN_SEATS_TO_PEEK, ROUNDS
from carats.server.system import clock
from carats.state import Phase, State


def progress(state: State) -> Message:
    """Say which round and which sale the game has reached."""
    if state.phase is Phase.GRIDS:
        return Message("After the night: the ratings")
    if state.phase in (Phase.FIRST_SELLER, Phase.SPARE):
        return round_title(state.round)
    seats, seller = len(state.names), state.turn.seller
    order = [(state.first_seller + place) % seats for place in range(seats)]
    to_come = order[order.index(seller) + 1 :] + order * (len(ROUNDS) - 1 - state.round)
    return Message(
        "{round}, sale {n} of {sales}",
        round=round_title(state.round),
        n=state.sale_number,
        sales=state.sale_number + sum(seat not in state.left for seat in to_come),
    )


def side(state: State, seat: int, own: int | None) -> Message | None:
    """Say where a seat is from the player's own: "you", "on your left", "on your right" or None."""
    if own is None:
        return None
    right = len(state.names) - 1
    sides = {0: Message("you"), 1: Message("on your left"), right: Message("on your right")}
    return sides.get((seat - own) % len(state.names))


def bank_terms(state: State) -> Message:
    """Say what the bank charges now for a sale and a peek, and what insurance it has."""
    terms = [Message("a sale costs {fee}", fee=gold(state.bank_fee))]
    if len(state.names) >= MIN_SEATS_TO_PEEK:
        terms.append(Message("a peek costs {fee}", fee=gold(state.peek_fee)))
    if "insurance" in state.rules.extensions:
        free = [size for size in insurance.SIZES if size not in state.insurance]
        sizes = Message("insurance comes in size {sizes}", sizes=either(free)) if free else None
        terms.append(sizes or Message("no insurance is left"))
    return Message("Bank: {terms}", terms=joined(", ", terms))


# The customs and the clock

_HELP = {
    Help.ALL: InContext("help", "all"),
    Help.TALLY: Message("only the notebook's tally"),
    Help.NONE: InContext("help", "none"),
}


def time_a_move(seconds: int) -> Message:
    """Word a table's clock, in the largest unit that fits a slow one."""
    hours, days = seconds // 3600, seconds // (24 * 3600)
    if not Customs(seconds).is_slow or seconds % 60:
        return Message("{seconds} s a move", seconds=seconds)
    if seconds % 3600:
        return Message("{minutes} min a move", minutes=seconds // 60)
    if hours % 24:
        return Plural("{count} hour a move", "{count} hours a move", hours)
    return Plural("{count} day a move", "{count} days a move", days)


def customs_summary(customs: Customs) -> Message:
    """Describe a table's customs: its clock, and how much help it allows."""
    return Message(
        "Clock: {clock}. Help: {help}.",
        clock=time_a_move(customs.clock) if customs.clock else InContext("a clock", "none"),
        help=_HELP[customs.help],
    )


def customs_terms(snapshot: Snapshot) -> Message | None:
    """Describe the table's customs, or return None if it has the default ones."""
    return None if snapshot.customs == NO_CUSTOMS else customs_summary(snapshot.customs)


def time_left(snapshot: Snapshot) -> Message | None:
    if (seconds := seconds_left(snapshot)) is None:
        return phrases.due(snapshot.due)
    if snapshot.is_deciding:
        return Message("You have {seconds} s.", seconds=seconds)
    return Message("Time left: {seconds} s.", seconds=seconds)


def seconds_left(snapshot: Snapshot) -> int | None:
    if snapshot.deadline is None:
        return None
    return max(0, math.ceil(snapshot.deadline - clock.monotonic()))


# The notebook's tally

Tally = Counter[tuple[int, Colour]]


def tallies(state: State) -> tuple[Tally, Tally]:
    """Count, by seat and colour, the gems put into lots and bids, and those got in swaps."""
    offered: Tally = Counter()
    taken: Tally = Counter()
    for event in state.history:
        match event:
            case events.LotOffered(seat, _, items) | events.BidMade(seat, items):
                offered.update((seat, colour) for colour in items.each())
            case events.Swapped(seat, buyer, lot, bid):
                taken.update((seat, colour) for colour in bid.each())
                taken.update((buyer, colour) for colour in lot.each())
    return offered, taken


# The lobby

_MOST_HOUSE_RULES = 3
_MARK = 15


def guest_rows(snapshot: Snapshot, ready: Message) -> list[Line]:
    """Draw an aligned row for each player in the lobby. `ready` is the word for a ready one."""
    everyone = snapshot.lobby.guests if snapshot.lobby else ()
    guests = [guest for guest in everyone if guest.colour is not None]
    name_width = max((cells(guest.name) for guest in guests), default=0) + 3
    colour_width = max(cells(word(colour)) for colour in GEMS) + 2
    return [
        [
            *lines.fit(lines.inset(guest.name, "strong" if guest.is_you else ""), name_width),
            *lines.fit(lines.tinted(guest.colour), colour_width),
            *lines.fit(mark(guest, ready), _MARK),
            *lines.tinted(roles(guest), "faint"),
        ]
        for guest in guests
    ]


def mark(guest: Guest, ready: Message) -> Line:
    """Say whether a guest is disconnected, ready or not ready."""
    if not guest.is_connected:
        return lines.tinted(Message("not connected"), "warning")
    if guest.is_ready or guest.is_opener:
        return lines.tinted(ready, "good")
    return lines.tinted(Message("not ready"), "faint")


def bot_label(owner: str | None) -> Message:
    """Label a seat as a bot, and say whose machine knows its card."""
    return Message("{owner}'s bot", owner=owner) if owner else Message("bot, owner not stated")


def roles(guest: Guest) -> Message:
    """List what applies to a guest, of "you", being a bot, and having opened the table."""
    applies = {
        Message("you"): guest.is_you,
        bot_label(guest.owner): guest.is_bot,
        Message("opened the table"): guest.is_opener,
    }
    return joined(", ", (role for role in applies if applies[role]))


def lobby_terms(snapshot: Snapshot) -> list[Message]:
    """Describe a table before its start: its options, its rules, and how friends can join."""
    table, lobby = snapshot.table, snapshot.lobby
    if table is None:
        return []
    least, most, extensions = table.seat_counts[0], table.seat_counts[-1], table.rules.extensions
    options = Message(
        "Players: {players}. Extensions: {extensions}.",
        players=least if least == most else Message("{least} to {most}", least=least, most=most),
        extensions=joined(", ", map(keywords.EXTENSIONS.get, extensions))
        if extensions
        else InContext("extensions", "none"),
    )
    if lobby and lobby.is_yours and lobby.bot_level:
        options = sentences(
            options, Message("Bots: {level}.", level=keywords.LEVELS[lobby.bot_level])
        )
    house_rules = lessons.house_rules(table.rules, _MOST_HOUSE_RULES)
    invitation = _invitation_text(lobby.invitation) if lobby and lobby.invitation else None
    told = (options, customs_terms(snapshot), house_rules, invitation)
    return [sentence for sentence in told if sentence]


def _invitation_text(invitation: Invitation) -> Message:
    commands = either(Message("`{command}`", command=command) for command in invitation.commands)
    if invitation.has_password:
        return Message("Friends type {commands}, and then the password", commands=commands)
    return Message("Friends type {commands}", commands=commands)


# The evening's standings


def standings_lines(standings: Standings) -> list[Message]:
    """Word the evening's standings: a title, a table of the players, and any notes."""
    title = Plural(
        "The evening's standings, after {count} game:",
        "The evening's standings, after {count} games:",
        standings.games,
    )
    return [title, *indented(account_rows(standings.players)), *standings_notes(standings)]


def standings_notes(standings: Standings) -> list[Message]:
    """Say who pays whom to settle the evening, and give any caveats about the figures."""
    paid = [results.payment(*payment) for payment in standings.payments]
    settling = Message("To settle the evening: {payments}.", payments=clauses(paid))
    return [settling, *standings.caveats] if paid else [*standings.caveats]
