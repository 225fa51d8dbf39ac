"""The lobby, the board and the notebook in sentences, since to a screen reader a grid is noise."""

from dataclasses import replace

from carats.client.model import leaving_text, lobby_text, notebook, standings, table_text
from carats.client.model.estimates import Estimates
from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.typeset import indented
from carats.client.ui.input.notation import card_label, write_move
from carats.items import Colour
from carats.messages import Message, Text, clauses, either, joined, listed, sentences
from carats.moves import Insure, Peek
from carats.narration import card_words, player, signed
from carats.state import Phase
from carats.view import View


def of_lobby(snapshot: Snapshot) -> list[Text]:
    if snapshot.table is None:
        return []
    return [
        Message("Table '{name}':", name=snapshot.table.name),
        *map(lines.bare, lobby_text.guest_rows(snapshot, ready=Message("ready"))),
        *indented(lobby_text.terms(snapshot), " "),
        *(standings.lines(snapshot.standings) if snapshot.standings else ()),
    ]


def of_decision(view: View, estimates: Estimates) -> list[Message]:
    """What this move needs to be in mind, since there is no board to glance at."""
    prices = clauses(joined(" ", [kind, estimates.price(kind)]) for kind in estimates.kinds)
    told = [Message("You hold {held}. Each is worth: {prices}.", held=view.holdings, prices=prices)]
    if view.state.phase is Phase.LOT:
        told += _cards(view)
        if before := [move for move in view.legal_moves if isinstance(move, Peek | Insure)]:
            moves = (Message("`{move}`", move=write_move(move, view)) for move in before)
            told.append(Message("First, if you like: {moves}.", moves=joined(", ", moves)))
    elif view.state.phase in (Phase.CLOSE, Phase.OPTION):
        told += [
            Message("`{move}`: {effect}", move=write_move(m, view), effect=estimates.appraise(m))
            for m in view.legal_moves
        ]
    return told


def _cards(view: View) -> list[Message]:
    cards = {card_label(view, card): card_words(view.state, card, view.seat) for card in view.hand}
    return [Message("Card {label}: {card}.", label=label, card=cards[label]) for label in cards]


def of_table(estimates: Estimates) -> list[Message]:
    state, view = estimates.state, estimates.view
    told = [Message("{progress}.", progress=table_text.progress(state))]
    told += [_seat(estimates, seat) for seat in state.seats]
    if "options" in state.rules.extensions:
        told.append(
            Message("{bank}; holds {bag}.", bank=table_text.bank_terms(state), bag=state.bank)
        )
    else:
        told.append(Message("{bank}.", bank=table_text.bank_terms(state)))
    if view:
        worth = signed(view.valuation)
        told.append(Message("Your {colour} is worth {worth}.", colour=view.colour, worth=worth))
        told += _cards(view)
    return told


def of_holders(snapshot: Snapshot) -> list[Message]:
    names = snapshot.state.names if snapshot.state else ()
    return [
        Message("{name}'s seat: {holder}.", name=name, holder=holder)
        for seat, name in enumerate(names)
        if (holder := leaving_text.holder_of(snapshot, seat))
    ]


def _seat(estimates: Estimates, seat: int) -> Message:
    state, turn = estimates.state, estimates.state.turn
    facts: list[object] = [state.colours[seat]]
    if side := table_text.side(state, seat, estimates.seat):
        facts.append(side)
    if seat in state.left:
        facts.append(Message("has quit"))
    if state.insurance[seat]:
        facts.append(Message("insurance {size}", size=state.insurance[seat]))
    if state.rules.open_screens or seat == estimates.seat:
        facts.append(Message("holds {items}", items=state.holdings[seat]))
    if seat == turn.seller and turn.card is not None:
        facts.append(Message("puts up {items}", items=turn.lot))
    facts += [Message("bids {items}", items=bid) for bidder, bid in turn.bids if bidder == seat]
    return Message("{who}: {facts}.", who=player(state, seat), facts=joined(", ", facts))


def of_notebook(estimates: Estimates) -> list[Message]:
    state = estimates.state
    told = [Message("An unseen colour can be {any}.", any=either(map(signed, estimates.unseen)))]
    tallies = notebook.tallies(state)
    for colour in state.colours:
        offered, taken = (
            listed(joined(" ", [player(state, s), n]) for s in state.seats if (n := t[s, colour]))
            for t in tallies
        )
        trade = Message("Offered by {offered}. Taken by {taken}.", offered=offered, taken=taken)
        told.append(sentences(_worth(colour, estimates), trade if estimates.has_tally else None))
    return told


def _worth(colour: Colour, estimates: Estimates) -> Message:
    if colour in estimates.known:
        return Message("{colour!c} is worth {worth}.", colour=colour, worth=estimates.price(colour))
    guess = estimates.guesses.get(colour)
    own = None if guess is None else Message("You guess {guess}.", guess=signed(guess))
    if not estimates.are_shown:
        return sentences(Message("{colour!c} is unseen.", colour=colour), own)
    reading = replace(estimates, guesses={}).price(colour)
    return sentences(Message("{colour!c} looks like {worth}.", colour=colour, worth=reading), own)
