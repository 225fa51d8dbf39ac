"""From a choice on the home menu to a game that is ready to run. None means going back."""

from dataclasses import replace
from enum import Enum, auto

from carats.client.model.snapshot import Note
from carats.client.net.address import Address
from carats.client.play import start
from carats.client.play.controller import Controller
from carats.client.play.questions import Questions
from carats.client.play.settings import HostSettings, Settings
from carats.client.play.unfinished import Game
from carats.client.ui.front import Front, Item, Menu, Question
from carats.client.ui.input import join_line
from carats.client.ui.input.join_line import JoinLine
from carats.errors import CaratsError
from carats.messages import InContext, Message
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server.relay import EVERY_ADDRESS, PortTaken

_STARTING = Message("Setting up the table…")


class _Guests(Enum):
    ANYONE = auto()
    INVITED = auto()
    WITH_PASSWORD = auto()
    THIS_COMPUTER = auto()


_GUESTS = [
    Item(_Guests.ANYONE, InContext("a table", "Open"), Message("anyone on your network may join")),
    Item(_Guests.INVITED, Message("Private"), Message("only those with your invitation code")),
    Item(_Guests.WITH_PASSWORD, Message("With a password"), Message("only those whom you tell")),
    Item(_Guests.THIS_COMPUTER, Message("On this computer"), Message("for its other terminals")),
]
WHO_MAY_COME = Menu(Message("Host a table"), _GUESTS)
WHERE_TO = Question(
    Message("Where is the table?"),
    Message(
        "The host's screen shows a line such as `carats join 192.168.1.7`. "
        "Paste all of it, or type just the address."
    ),
)
_SEARCH_OR_TYPE = [
    Item(True, Message("Find a table"), Message("search this network")),
    Item(False, Message("Type an address"), Message("or paste the line that the host sees")),
]


class WaysIn:
    def __init__(self, front: Front, questions: Questions, settings: Settings) -> None:
        self._front, self._questions, self._settings = front, questions, settings

    async def play(self) -> Controller | None:
        starting = start.play(replace(self._settings, new=True), self._questions)
        return await self._front.wait(_STARTING, starting)

    async def host(self) -> Controller | None:
        guests = await self._front.choose(WHO_MAY_COME)
        if guests is None:
            return None
        bind = "127.0.0.1" if guests is _Guests.THIS_COMPUTER else EVERY_ADDRESS
        hosted = HostSettings(bind=bind, is_private=guests is _Guests.INVITED)
        if guests is _Guests.WITH_PASSWORD:
            text = Message("Choose a password for the table. Your friends will be asked for it.")
            question = Question(Message("Password"), text, is_secret=True)
            if not (password := await self._front.ask(question)):
                return None
            hosted = replace(hosted, password=password)
        return await self._front.wait(_STARTING, self._host_on_a_free_port(hosted))

    async def _host_on_a_free_port(self, hosted: HostSettings) -> Controller:
        settings = replace(self._settings, new=True)
        try:
            return await start.host(settings, hosted, self._questions)
        except PortTaken:
            return await start.host(settings, replace(hosted, port=0), self._questions)

    async def join(self) -> Controller | None:
        return await self._go_to_table(Message("Join a table"), to_sit=True)

    async def watch(self) -> Controller | None:
        return await self._go_to_table(Message("Watch a table"), to_sit=False)

    async def _go_to_table(self, title: Message, *, to_sit: bool) -> Controller | None:
        searches = await self._front.choose(Menu(title, _SEARCH_OR_TYPE))
        if searches is None or not (line := JoinLine(None) if searches else await self._ask_line()):
            return None
        settings = replace(
            self._settings,
            table=line.table,
            name=line.name,
            code=line.code,
            seat_code=line.seat_code,
        )
        text = Message("Looking for tables on this network…")
        if line.address:
            text = Message("Connecting to {address}…", address=line.address)
        starting = start.join if to_sit or line.seat_code else start.watch
        return await self._front.wait(text, starting(settings, line.address, self._questions))

    async def _ask_line(self) -> JoinLine | None:
        question = WHERE_TO
        while typed := await self._front.ask(question):
            try:
                return join_line.read(typed)
            except CaratsError as error:
                question = question._replace(news=[Note.of_error(error)])
        return None

    async def resume(self, game: Game, *, is_hosted_here: bool) -> Controller | None:
        """A table that this process still hosts for the others is joined like any other."""
        assert game.saved is not None
        settings, ticket = replace(self._settings, resume=game.id), game.saved.ticket
        if ticket.command == "play":
            starting = start.play(settings, self._questions)
        elif ticket.command == "host" and not is_hosted_here:
            port = Address.parse(ticket.address).port if ticket.address else DEFAULT_PORT
            hosted = HostSettings(bind=game.bind or EVERY_ADDRESS, port=port)
            starting = start.host(settings, hosted, self._questions)
        else:
            address = Address.parse(game.address) if game.address else None
            starting = start.join(settings, address, self._questions)
        return await self._front.wait(_STARTING, starting)
