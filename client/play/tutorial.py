"""The tutorial: a coached last round against three scripted rivals, for a `LocalGame` to run.

The learner may make any legal move, so each remark looks at what was really done, and a scripted
move that has become illegal gives way to the hint.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace

from carats.client.model.snapshot import Coaching
from carats.client.play.local_game import Script, outcome
from carats.game import Game
from carats.items import GOLD, Colour, Items, gold
from carats.messages import Message, sentences
from carats.moves import Accept, Bid, Move, Offer, Peek, SellToBank
from carats.narration import player, signed
from carats.protocol.wire.text import folded
from carats.rules import ROUNDS
from carats.state import Phase
from carats.strategies import advice

LEARNER, _MONA, _OTTO, _INES = range(4)
USUAL_NAME, _RIVALS = "Ada", ("Mona", "Otto", "Ines")
_VALUATIONS = (25, 20, -30, -10)
# In the standard deck: three of another's colour, with open bids and with sealed bids, and then
# two of one's own, with sealed bids and with open bids.
_CARDS = (9, 8, 0, 1)
_TRUE_PRICES = (*_VALUATIONS, 0, 0, 10)
_RED, _BLUE, _GREEN = Colour.RED, Colour.BLUE, Colour.GREEN

Steps = Iterator[Coaching]


class Tutorial(Script):
    occasion = Message("tutorial")

    def __init__(self, name: str = USUAL_NAME) -> None:
        is_taken = folded(name) in map(folded, _RIVALS)
        self._names = (USUAL_NAME if is_taken else name, *_RIVALS)
        hands = [[card] for card in _CARDS]
        self._game = Game.arrange(
            4, 0, round=len(ROUNDS) - 1, seller=_MONA, valuations=_VALUATIONS, hands=hands
        )
        self._refresh_view()

    def answer(self, move: Move) -> None:
        self._play_move(LEARNER, move)

    def _play_move(self, seat: int, move: Move) -> None:
        self._game.play(seat, move)
        self._refresh_view()

    def _refresh_view(self) -> None:
        view = self._game.view(LEARNER)
        self.view = replace(view, state=view.state._replace(names=self._names))
        self.sealed = tuple(seat for seat in view.state.actors if seat not in self._game.actors)

    def _legal(self, seat: int, wish: Move) -> Move:
        """Return the scripted move if it is still legal, and otherwise the hint."""
        view = self._game.view(seat)
        return wish if wish in view.legal_moves else advice.hint(view).move

    def _play_legal_move(self, seat: int, wish: Move) -> None:
        self._play_move(seat, self._legal(seat, wish))

    def _offer_lot(self, seat: int, lot: Items) -> None:
        self._play_legal_move(seat, Offer(_CARDS[seat], lot))

    def _bid(self, bids: dict[int, Items]) -> None:
        for seat, items in bids.items():
            self._play_legal_move(seat, Bid(items))

    def _prompt_for_move(self, title: Message, text: Message, wish: Move) -> Coaching:
        return Coaching(title, text, self._legal(LEARNER, wish))

    @property
    def _own_bid(self) -> Items:
        return dict(self.view.state.turn.bids)[LEARNER]

    def steps(self) -> Steps:
        yield Coaching(
            Message("The aim"),
            Message(
                "Everyone starts with the same gems, and trades. The most valuable heap wins. "
                "Each {gold} is worth +10, and each colour from -30 to +30. You know {red}; "
                "each rival knows one other colour, which you must work out.",
                gold=GOLD,
                red=_RED,
            ),
        )
        yield Coaching(
            Message("The table"),
            Message(
                "A game has three rounds, and in each, everyone sells once. Here you play just the "
                "last, the night. The others' heaps stay hidden, and the worth of yours is only "
                "an estimate: what counts is to gain on each trade."
            ),
        )
        yield from self._buy_your_colour()
        yield from self._read_an_offer()
        has_bluffed = yield from self._bluff()
        yield from self._sell_your_lot(has_bluffed)
        yield self._farewell()

    def _buy_your_colour(self) -> Steps:
        title, lot = Message("1 of 5: a value is everyone's"), Items(red=3)
        self._offer_lot(_MONA, lot)
        self._bid({_OTTO: Items(green=1), _INES: Items(black=1)})
        text = Message(
            "Your secret: each {red} is worth +25, to whoever holds it. Only you know that, so "
            "Mona is selling {lot}. Everyone must bid, and she swaps the lot for one bid. "
            "Bid {bid}.",
            red=_RED,
            lot=lot,
            bid=gold(1),
        )
        yield self._prompt_for_move(title, text, Bid(Items(gold=1)))
        bid = self._own_bid
        self._play_legal_move(_MONA, Accept(LEARNER))
        facts = {"bid": bid, "lot": lot}
        if bid != Items(red=bid.red, gold=bid.gold):
            text = Message(
                "Mona took your {bid}, and you got {lot}, worth +75. Was it a good deal? That "
                "depends on colours whose value you do not know yet. Finding out is the game.",
                **facts,
            )
        elif (gain := lot.minus(bid).worth(_TRUE_PRICES)) > 0:
            text = Message(
                "Mona took your {bid}, and you got {lot}, worth +75. You gained {gain:.0f} "
                "points, and she lost as many without knowing it. Every swap is like that.",
                gain=gain,
                **facts,
            )
        else:
            text = Message(
                "Mona took your {bid} for {lot}, and you gained nothing: your own gems count for "
                "her just as they would for you. Give less than you get.",
                **facts,
            )
        yield Coaching(title, text)

    def _read_an_offer(self) -> Steps:
        title, lot = Message("2 of 5: reading an offer"), Items(green=5)
        self._offer_lot(_OTTO, lot)
        self._bid({_MONA: Items(gold=1), _INES: Items(black=2)})
        text = Message(
            "Otto knows what {green} is worth. His card made him sell 2, but he puts up all 5! "
            "So {green} is surely bad, and you do not want this lot. "
            "Bid what he will refuse: {bid}.",
            green=_GREEN,
            bid=Items(green=1),
        )
        yield self._prompt_for_move(title, text, Bid(Items(green=1)))
        if (bid := self._own_bid).gold:
            self._play_legal_move(_OTTO, Accept(LEARNER))
            text = Message(
                "Otto jumped at your {bid}, and you are left with his {lot}. When owners push "
                "their own colour away, believe them, and bid as little as you can.",
                bid=bid,
                lot=lot,
            )
        else:
            self._play_legal_move(_OTTO, Accept(_MONA))
            text = Message(
                "Mona missed the sign, and paid {gold} for it. Owners push bad gems away, and "
                "collect good ones. The game keeps track for you: its estimate of {green} has "
                "dropped. The sign ± means give or take.",
                gold=GOLD,
                green=_GREEN,
            )
        yield Coaching(title, text)

    def _bluff(self) -> Generator[Coaching, None, bool]:
        self._offer_lot(_INES, Items(black=4))
        text = Message(
            "The others read you in the same way, so mislead them. These bids are open for all to "
            "see: bid {bid}, as if {red} were junk. The risk is that Ines takes it.",
            bid=Items(red=3),
            red=_RED,
        )
        yield self._prompt_for_move(Message("3 of 5: a bluff"), text, Bid(Items(red=3)))
        has_bluffed = self._own_bid.red > 0
        self._bid({_MONA: Items(green=3), _OTTO: Items(black=2)})
        self._play_legal_move(_INES, SellToBank())
        bank = Message(
            "A seller who likes no bid may sell to the bank: the lot and {fee} go into its bag, "
            "and as many items as the lot had come out, blind.",
            fee=gold(self.view.state.bank_fee),
        )
        fooled = Message("Ines believed you, and refused your {red}.", red=_RED)
        honest = Message("You did not bluff, and Ines refused every bid.")
        yield Coaching(
            Message("4 of 5: the bank"), sentences(fooled if has_bluffed else honest, bank)
        )
        return has_bluffed

    def _sell_your_lot(self, has_bluffed: bool) -> Steps:
        state, lot = self.view.state, Offer(_CARDS[LEARNER], Items(green=5))
        title, fee = Message("5 of 5: a peek, and your sale"), gold(state.peek_fee)
        seen = Message("A seller may first pay {fee} to peek at a card, but you lack it.", fee=fee)
        if Peek(_MONA) in self.view.legal_moves:
            text = Message(
                "Your turn to sell. First you may pay {fee} to see one rival's secret card. "
                "You are still unsure of {blue}, which is Mona's, so peek at hers.",
                fee=fee,
                blue=_BLUE,
            )
            yield self._prompt_for_move(title, text, Peek(_MONA))
            for seat, value in self.view.peeked.items():
                colour, worth = state.colours[seat], signed(value)
                seen = Message("Only you saw it: {colour} is {worth}.", colour=colour, worth=worth)
        if self.view.state.phase is Phase.LOT:
            move = self._legal(LEARNER, lot)
            assert isinstance(move, Offer)
            text = Message(
                "Your card sets the least that you must sell: 3 gems of one rival's colour. "
                "A lot may have up to 5 items, so be rid of junk: put up {lot}.",
                lot=move.lot,
            )
            yield Coaching(title, sentences(seen, text), move)
        yield self._take_a_bid(title, has_bluffed)

    def _take_a_bid(self, title: Message, has_bluffed: bool) -> Coaching:
        if has_bluffed:
            self._bid({_MONA: Items(red=2), _OTTO: Items(red=2, blue=3), _INES: Items(red=3)})
            worked = Message("Your bluff worked: they all throw their {red} at you!", red=_RED)
        else:
            self._bid({_MONA: Items(black=2), _OTTO: Items(blue=3), _INES: Items(black=3)})
            worked = Message("Nobody offers you {red}: a bluff would have drawn it out.", red=_RED)
        if _MONA in self.view.peeked:
            best, why = (
                _OTTO,
                Message("Otto adds {blue}, which your peek showed to be good.", blue=_BLUE),
            )
        elif has_bluffed:
            best, why = _INES, Message("Ines offers the most of it.")
        else:
            best, why = _OTTO, Message("Ines pushes her own colour away, so avoid that.")
        take = Message("Take {who}'s bid.", who=player(self.view.state, best))
        return self._prompt_for_move(title, sentences(worked, why, take), Accept(best))

    def _farewell(self) -> Coaching:
        return Coaching(
            Message("The cards are turned"),
            sentences(
                outcome(self.view),
                Message(
                    "In a real game you hold three cards, and must spend one in each round. Fees "
                    "start higher, and fall. If you are stuck, `hint` suggests a move."
                ),
            ),
        )
