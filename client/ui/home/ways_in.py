"""The steps from a choice on the home menu to a game that is ready to run.

They ask how to host or where to join, and then call `play.start` as the commands do.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from carats.client.model.snapshot import Note
from carats.client.model.table_text import time_a_move
from carats.client.net import discovery, host_access
from carats.client.net.address import Address
from carats.client.net.questions import required_password
from carats.client.play import start
from carats.client.play.controller import Controller
from carats.client.play.settings import Settings
from carats.client.session.old_seats import OldSeat
from carats.client.session.relays import HostSettings
from carats.client.storage.preferences import Preferences
from carats.client.system import shell
from carats.client.ui.front import Front, Item, Menu, TextQuestion, ask_until_valid, pick
from carats.errors import CaratsError
from carats.messages import InContext, Message, Text
from carats.protocol.table.lobby import NO_CUSTOMS, Customs, Help
from carats.protocol.wire import codes, text
from carats.protocol.wire.frames import DEFAULT_PORT
from carats.server.relay import EVERY_ADDRESS, PortTaken

T = TypeVar("T")


class WentBack(CaratsError):
    """The person turned a question down, which needs no explaining to them."""


def _or_back(answer: T | None) -> T:
    """Return a person's answer, or raise `WentBack` if they gave none."""
    if answer is None:
        raise WentBack(Message("no answer was given"))
    return answer


class HomeQuestions:
    """Implements `Questions` with the menus and text boxes of the home screen."""

    def __init__(self, front: Front, news: list[Note]) -> None:
        self._front, self._news = front, news

    def can_ask(self) -> bool:
        return True

    def tell(self, *lines: Text) -> None:
        """Only a new host has something to tell, and its lobby shows that too."""

    def notice(self, news: Text) -> None:
        self._news.append(Note(news))

    async def confirm(self, *lines: Text, default: bool = False) -> bool:
        items = [Item(False, Message("No")), Item(True, Message("Yes"))]
        menu = Menu(Message("A question"), items, news=[*map(Note, lines)], focus=default)
        return _or_back(await self._front.choose(menu))

    async def choose_table(self, name: str | None, *, to_sit: bool) -> discovery.FoundTable:
        found = await discovery.find_tables(name, to_sit=to_sit)
        menu = Menu(Message("Tables found"), [Item(table, table.description) for table in found])
        return _or_back(await self._front.choose(menu))

    async def password(self) -> str:
        return required_password(await self.read_secret(Message("This table's password: ")))

    async def read_secret(self, question: Text) -> str | None:
        return await self._front.ask(
            TextQuestion(Message("A locked table"), question, is_secret=True)
        )


# What a host chooses before the table opens: who may come, and the customs.


class _Guests(Enum):
    ANYONE = Message("anyone on your network")
    INVITED = Message("only those with your invitation code")
    WITH_PASSWORD = Message("only those who know a password")
    THIS_COMPUTER = Message("only this computer's other terminals")


class _Row(Enum):
    OPEN = Message("Open the table")
    GUESTS = Message("Who may join")
    CLOCK = Message("Clock")
    HELP = Message("Help on screen")


_CLOCKS: dict[int | None, Message] = {
    None: InContext("a clock", "none"),
    **{seconds: time_a_move(seconds) for seconds in (20, 30, 60, 120)},
    **{hours * 3600: time_a_move(hours * 3600) for hours in (12, 24, 3 * 24, 7 * 24, 14 * 24)},
}
_HELP = {
    Help.ALL: Message("estimates, hints and the notebook"),
    Help.TALLY: Message("only the notebook's tally"),
    Help.NONE: InContext("help", "none"),
}
_PASSWORD = TextQuestion(
    Message("Password"),
    Message("Choose a password for the table. Your friends will be asked for it."),
    is_secret=True,
)


def host_menu(
    guests: _Guests = _Guests.ANYONE, customs: Customs = NO_CUSTOMS, last: _Row = _Row.OPEN
) -> Menu[_Row]:
    details = {
        _Row.OPEN: Message("bots and extensions come next"),
        _Row.GUESTS: guests.value,
        _Row.CLOCK: _CLOCKS[customs.clock],
        _Row.HELP: _HELP[customs.help],
    }
    items = [Item(row, row.value, detail) for row, detail in details.items()]
    return Menu(Message("Host a table"), items, focus=list(details).index(last))


async def _ask_how_to_host(front: Front) -> tuple[HostSettings, Customs]:
    """Ask who may join, and with which customs. Raises `WentBack`."""
    choices, (clock, help_level) = {each: each.value for each in _Guests}, NO_CUSTOMS
    guests, row = _Guests.ANYONE, _Row.OPEN
    if host_access.secret_from_environment():  # It guards every host, so none is open to anyone.
        guests = _Guests.WITH_PASSWORD
        del choices[_Guests.ANYONE]
    while True:
        row = _or_back(await front.choose(host_menu(guests, Customs(clock, help_level), row)))
        if row is _Row.GUESTS:
            guests = await pick(front, row.value, choices, guests)
        elif row is _Row.CLOCK:
            clock = await pick(front, row.value, _CLOCKS, clock)
        elif row is _Row.HELP:
            help_level = await pick(front, row.value, _HELP, help_level)
        elif hosted := await _relay_for(front, guests):
            return hosted, Customs(clock, help_level)
        if Customs(clock).is_slow and guests is _Guests.WITH_PASSWORD:
            guests = _Guests.INVITED  # No password is stored, so `carats wait` could not give one.


async def _relay_for(front: Front, guests: _Guests) -> HostSettings | None:
    if guests is _Guests.WITH_PASSWORD:
        password = host_access.secret_from_environment()
        password = password or await ask_until_valid(front, _PASSWORD, required_password)
        return HostSettings(password=password) if password else None
    bind = "127.0.0.1" if guests is _Guests.THIS_COMPUTER else EVERY_ADDRESS
    return HostSettings(bind=bind, is_private=guests is _Guests.INVITED)


# Where to join, as a person gives it: an address, a code, or the whole line that a host showed.

# A copy may begin and end in the sentence around the command, whose backticks then mark its end.
_COMMAND = re.compile(r"carats\s+(?:join|watch)\b([^`]*)")
_JOIN_LINE_SEAT_CODE = re.compile(r"[^\W_]{4}(-[^\W_]{4}){4}")
# A value between the quotation marks that a chat program puts in place of straight ones.
_CURLY_QUOTED = re.compile(r"(?<=[ =])[\u2018-\u201f\xab] ?(.+?) ?[\u2018-\u201f\xbb](?![^ `])")
_OPTIONS: dict[str, Callable[[str], Any]] = {
    "--table": text.typed_name,
    "--name": text.typed_name,
    "--code": lambda code: codes.read_invitation(shell.with_hyphens(code)),
    "--seat": lambda code: codes.read_seat_code(shell.with_hyphens(code)),
}


class JoinLine(NamedTuple):
    address: Address | None  # None if the host says to search for it.
    table: str | None = None
    name: str | None = None
    code: str | None = None
    seat_code: bytes | None = None


def read_join_line(typed: str) -> JoinLine:
    """Read an address, a code or a pasted `carats join` command. Raises `CaratsError`."""
    typed = " ".join(text.without_stray_marks(typed).split())
    if not re.search(r"""[ =]['"]""", typed):  # Else curly marks are part of a name.
        typed = _CURLY_QUOTED.sub(lambda quoted: shell.quote(quoted[1]), typed)
    command = _COMMAND.search(typed)
    try:
        words = shell.split(command[1] if command else typed.strip().strip("`"))
    except ValueError:
        raise CaratsError(Message("a quotation mark is not closed")) from None
    address, options = None, {}
    while words:
        word = shell.as_option(words.pop(0), _OPTIONS)
        option, has_value, value = word.partition("=")
        word = shell.with_hyphens(word)
        if option in _OPTIONS and (has_value or words):
            options[option] = _OPTIONS[option](value if has_value else words.pop(0))
        elif not command and codes.is_invitation(word.upper()):
            options["--code"] = word.upper()
        elif not command and _JOIN_LINE_SEAT_CODE.fullmatch(word):
            options["--seat"] = codes.read_seat_code(word)
        elif address is None and not word.startswith("-"):
            address = Address.parse(word)
        else:
            raise CaratsError(Message("cannot use '{word}' here", word=text.printable(word, 40)))
    if address is None and not (command or options.keys() & {"--code", "--seat"}):
        raise CaratsError(Message("give the address that the host's screen shows"))
    return JoinLine(address, *map(options.get, _OPTIONS))


def _read_seat_line(typed: str) -> JoinLine:
    """Read a seat code, or a command that has one. Raises `CaratsError`."""
    if re.search(r"(?<!\w)-seat\b", shell.with_hyphens(typed)):
        return read_join_line(typed)
    return JoinLine(None, seat_code=_OPTIONS["--seat"](typed))


# Starting the game.

_STARTING = Message("Setting up the table…")
WHERE_TO = TextQuestion(
    Message("Where is the table?"),
    Message(
        "The host's screen shows a line such as `carats join 192.168.1.7`. "
        "Paste all of it, or type just the address."
    ),
)
_SEAT_CODE = TextQuestion(
    Message("Play on for somebody"),
    Message("Paste the line that the leaving player's screen shows, or type just the seat code."),
)


class _Way(Enum):
    FIND = auto()
    TYPE = auto()
    TAKE_OVER = auto()


_FIND = Item(_Way.FIND, Message("Find a table"), Message("search this network"))
_TYPE = Item(_Way.TYPE, Message("Type an address"), Message("or paste the line that the host sees"))
_TAKE_OVER = Item(_Way.TAKE_OVER, Message("Type a seat code"), Message("to play on for somebody"))
_HAS_CODE = [Note(Message("You have given the code. The table's address is needed too."), "good")]
_WHERE_IS_THE_SEAT = Menu(WHERE_TO.title, [_FIND, _TYPE], news=_HAS_CODE)

WayIn = Callable[["WaysIn"], Awaitable[Controller | None]]


class WaysIn:
    """Each public method starts a game, and returns its controller.

    It raises `WentBack` if the person turns a question down, and returns None if they stop waiting.
    """

    def __init__(self, front: Front, news: list[Note], chosen: Preferences) -> None:
        self._front, self._questions = front, HomeQuestions(front, news)
        self._settings = Settings.remembering(chosen)

    async def play(self, resume: str | None = None) -> Controller | None:
        """Start a game against bots, or resume the one with this id."""
        settings = replace(self._settings, new=not resume, resume=resume)
        return await self._front.wait(_STARTING, start.play(settings, self._questions))

    async def host(self) -> Controller | None:
        hosted, customs = await _ask_how_to_host(self._front)
        settings = replace(self._settings, new=True, customs=customs)
        return await self._front.wait(_STARTING, self._host_on_a_free_port(settings, hosted))

    async def _host_on_a_free_port(self, settings: Settings, hosted: HostSettings) -> Controller:
        try:
            return await start.host(settings, hosted, self._questions)
        except PortTaken:
            return await start.host(settings, replace(hosted, port=0), self._questions)

    async def host_again(self, game: OldSeat) -> Controller | None:
        """Host an unfinished game again, at the port where the others will look for it."""
        address, notes = game.address or Address(EVERY_ADDRESS, DEFAULT_PORT), game.notes
        is_guest_here = not game.is_host and address.is_loopback
        bind = notes.bind or (address.host if is_guest_here else EVERY_ADDRESS)
        hosted = HostSettings(bind=bind, port=address.port, is_public=notes.is_public)
        settings = replace(self._settings, resume=game.id)
        return await self._front.wait(_STARTING, start.host(settings, hosted, self._questions))

    async def rejoin(self, game: OldSeat, address: Address | None) -> Controller | None:
        starting = start.join(replace(self._settings, resume=game.id), address, self._questions)
        return await self._front.wait(_STARTING, starting)

    async def rejoin_elsewhere(self, game: OldSeat) -> Controller | None:
        line = _or_back(await ask_until_valid(self._front, WHERE_TO, read_join_line))
        return await self.rejoin(game, line.address)

    async def join(self) -> Controller | None:
        ways = Menu(Message("Join a table"), [_FIND, _TYPE, _TAKE_OVER])
        return await self._go_to_table(ways, to_sit=True)

    async def watch(self) -> Controller | None:
        return await self._go_to_table(Menu(Message("Watch a table"), [_FIND, _TYPE]), to_sit=False)

    async def _go_to_table(self, ways: Menu[_Way], *, to_sit: bool) -> Controller | None:
        """Ask how to reach a table, and go there. A failure leads back to the question."""
        while True:
            way = _or_back(await self._front.choose(ways))
            ways = replace(ways, news=(), focus=[item.value for item in ways.items].index(way))
            try:
                return await self._join_from_line(await self._ask_join_line(way), to_sit=to_sit)
            except WentBack:
                continue
            except CaratsError as error:
                ways = replace(ways, news=[Note.of_error(error)])

    async def _ask_join_line(self, way: _Way) -> JoinLine:
        """Ask where to go, and then for the table's address if the answer has only a code."""
        if way is _Way.FIND:
            return JoinLine(None)
        if way is _Way.TYPE:
            line = _or_back(await ask_until_valid(self._front, WHERE_TO, read_join_line))
        else:
            line = _or_back(await ask_until_valid(self._front, _SEAT_CODE, _read_seat_line))
        if line.address or not (line.code or line.seat_code):
            return line
        if not line.code and _or_back(await self._front.choose(_WHERE_IS_THE_SEAT)) is _Way.FIND:
            return line
        question = WHERE_TO._replace(news=_HAS_CODE)
        place = _or_back(await ask_until_valid(self._front, question, read_join_line))
        return place._replace(
            code=place.code or line.code, seat_code=place.seat_code or line.seat_code
        )

    async def _join_from_line(self, line: JoinLine, *, to_sit: bool) -> Controller | None:
        address, table, name, code, seat_code = line
        settings = replace(self._settings, table=table, name=name, code=code, seat_code=seat_code)
        text = Message("Looking for tables on this network…")
        if address:
            text = Message("Connecting to {address}…", address=address)
        starting = start.join if to_sit or seat_code else start.watch
        return await self._front.wait(text, starting(settings, address, self._questions))
