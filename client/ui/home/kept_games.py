"""The unfinished and adjourned games: going on with one, or giving it up."""

from functools import partial

from carats.client.model.snapshot import Note
from carats.client.play import unfinished
from carats.client.play.unfinished import Game
from carats.client.ui.front import Front, Item, Menu
from carats.client.ui.home.lingering import Lingering
from carats.client.ui.home.ways_in import WayIn, WaysIn
from carats.messages import Message, listed


def read() -> list[Game]:
    """Not the seats of `carats bot`, which are no person's."""
    games = unfinished.games()
    return [
        game for game in games if game.saved and game.command and not game.saved.ticket.strategy
    ]


class KeptGames:
    def __init__(self, front: Front, news: list[Note], lingering: Lingering) -> None:
        self._front, self._news, self._lingering = front, news, lingering

    async def choose(self, games: list[Game]) -> WayIn | None:
        """None if the person goes back, or gives the game up."""
        listing = [Item(game, game.when, _gist(game)) for game in games]
        if not (game := await self._front.choose(Menu(Message("Continue"), listing))):
            return None
        ways = _ways_back(game, is_hosted_here=self._lingering.hosts(game.table))
        items = [Item(number, way.label, way.detail) for number, way in enumerate(ways)]
        items.append(Item(len(ways), Message("Give it up"), Message("for good; its log is kept")))
        title = Message("Your game with {others}", others=listed(game.others))
        number = await self._front.choose(Menu(title if game.others else game.when, items))
        if number is not None and number < len(ways):
            return ways[number].value
        if number is not None and await self._gives_up(game):
            unfinished.give_up(game, games)
            self._news.append(Note(Message("You have given that game up.")))
        return None

    async def _gives_up(self, game: Game) -> bool | None:
        items = [Item(False, Message("Keep it")), Item(True, Message("Give it up"))]
        menu = Menu(Message("Give it up?"), items, news=[Note(game.loss_on_giving_up, "warning")])
        return await self._front.choose(menu)


def _gist(game: Game) -> Message:
    if game.is_adjourned:
        return Message("adjourned, with {others}", others=listed(game.others))
    if not game.others:
        return Message("an empty lobby")
    return Message("with {others}", others=listed(game.others))


def _ways_back(game: Game, *, is_hosted_here: bool) -> list[Item[WayIn]]:
    """The usual one first. On another day, somebody else may be the host."""
    own = Message("take your seat back")
    if game.address is None:
        return [Item(partial(WaysIn.play_on, game=game), Message("Go on"), own)]
    rejoin, host = (partial(way, game=game) for way in (WaysIn.rejoin, WaysIn.host_again))
    if is_hosted_here:
        return [Item(rejoin, Message("Go on"), own)]
    elsewhere: Item[WayIn] = Item(
        partial(WaysIn.rejoin_elsewhere, game=game),
        Message("Type an address"),
        Message("if the table is hosted elsewhere now"),
    )
    if game.saved and game.saved.ticket.command == "host":
        return [Item(host, Message("Go on"), Message("host the table again")), elsewhere]
    return [
        Item(rejoin, Message("Go on"), Message("at {address}", address=game.address)),
        elsewhere,
        Item(host, Message("Host it here"), Message("if nobody else hosts it")),
    ]
