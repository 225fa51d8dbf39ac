"""A table before its first step: who opened it, who came, and who sits where."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from carats.errors import CaratsError
from carats.items import GEMS, Colour
from carats.messages import Message
from carats.protocol.crypto.seed import Seed
from carats.protocol.table.faults import Fouled
from carats.protocol.wire import entries, limits, text
from carats.protocol.wire.encoding import array, blob, fields, flag, number
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed
from carats.rules import SEAT_COUNTS, WIRE_KEYS, Rules, to_wire

PROTOCOL = 2  # In `open`. A table of release 1.x has no such mark.
REMOVALS = ("full", "name", "absent", "asked")
CLOCK_SECONDS = range(5, 14 * 24 * 3600 + 1)


class Help(Enum):
    ALL = "all"
    TALLY = "tally"  # Only the notebook's tally of gems offered and taken.
    NONE = "none"


class Customs(NamedTuple):
    """A table's clock, and how much help its screens give.

    There is no trusted time, and nobody sees another's screen. So honest clients keep the customs,
    and the referee never judges by them.
    """

    clock: int | None = None  # Seconds for each decision.
    help: Help = Help.ALL

    @property
    def is_slow(self) -> bool:
        """Whether the table is played by correspondence, so that being offline is normal."""
        return (self.clock or 0) > limits.LONGEST_LIVE_CLOCK

    @staticmethod
    def read(clock: object, level: object) -> "Customs":
        """Check the `clock` and `help` of an entry. Raises `Malformed`."""
        seconds = None if clock is None else number(clock, CLOCK_SECONDS[-1])
        if seconds is not None and seconds not in CLOCK_SECONDS:
            raise Malformed(Message("the clock is too short"))
        if level not in [known.value for known in Help]:
            raise Malformed(Message("an unknown level of help"))
        return Customs(seconds, Help(level))


NO_CUSTOMS = Customs()  # No clock, and all the help.


class Opening(NamedTuple):
    """What an `open` entry says of its table."""

    entry: Entry
    name: str
    rules: Rules
    seats: int | None  # None lets the opener start with any number that the rules allow.
    customs: Customs = NO_CUSTOMS
    is_stored: bool = False  # Whether release 1.0 or 1.1 opened it. See `stored_tables`.

    @property
    def seat_counts(self) -> list[int]:
        return [self.seats] if self.seats else self.rules.seat_counts


class Guest(NamedTuple):
    """Somebody who has joined the lobby, as their `join` entry describes them."""

    join: Entry
    name: str
    wish: Colour | None
    commitment: bytes
    anchor: bytes
    bot: bool

    @property
    def key(self) -> bytes:
        return self.join.author

    def read_seed(self, entry: Entry, secret: object) -> Seed:
        """Return the seed that an entry gives up. Raises `Fouled` if it is not this guest's."""
        seed = Seed(blob(secret), entry.table, entry.author)
        if seed.commitment != self.commitment or seed.links[0] != self.anchor:
            raise Fouled(entry, Message("its seed is not the one that it joined with"), self.join)
        return seed


class Seating(NamedTuple):
    opening: Opening
    start: Entry
    guests: tuple[Guest, ...]
    keys: tuple[bytes, ...]

    def seat_of(self, key: bytes) -> int | None:
        return self.keys.index(key) if key in self.keys else None


def sign_opening(
    signer: Signer,
    name: str,
    rules: Rules,
    seats: int | None,
    nonce: bytes,
    customs: Customs = NO_CUSTOMS,
) -> Entry:
    payload = {"name": name, "rules": to_wire(rules), "seats": seats, "nonce": nonce}
    marks = {"protocol": PROTOCOL, "clock": customs.clock, "help": customs.help.value}
    return signer.sign(b"", "open", payload | marks)


def read_opening(entry: Entry) -> Opening:
    """Check an `open` entry. Raises `CaratsError` if its table cannot be played."""
    payload, keys = entry.payload, ("name", "rules", "seats", "nonce")
    if is_stored := isinstance(payload, dict) and "protocol" not in payload:
        (name, data, seats, nonce), customs = fields(payload, *keys), NO_CUSTOMS
    else:
        name, data, seats, nonce, mark, *rest = fields(payload, *keys, "protocol", "clock", "help")
        if mark != PROTOCOL:
            raise Malformed(Message("a newer Carats opened it, so update this one"))
        customs = Customs.read(*rest)
    blob(nonce, 16)
    fields(data, *WIRE_KEYS)
    rules = Rules.from_data(data)
    if to_wire(rules) != data:
        raise Malformed(Message("the rules are not in canonical form"))
    if seats is not None:
        rules.check_for(number(seats, SEAT_COUNTS[-1]))
    return Opening(entry, text.name(name), rules, seats, customs, is_stored)


def colours_for(guests: Sequence[Guest]) -> list[Colour]:
    """Return each seat's colour. Wishes are granted in seat order, and others get the rest."""
    wishes = [guest.wish for guest in guests]
    free = (colour for colour in GEMS if colour not in wishes)
    return [
        wish if wish is not None and wishes.index(wish) == seat else next(free)
        for seat, wish in enumerate(wishes)
    ]


class Lobby:
    """Takes the lobby's entries in any order, and ignores one that makes no sense."""

    def __init__(self) -> None:
        self.opening: Opening | None = None
        self.unplayable: str | None = None  # Why `open` is no use. Worded, as it quotes a stranger.
        self.chat: list[tuple[bytes, str]] = []
        self.gone: set[bytes] = set()
        self.customs = NO_CUSTOMS
        self._joins: dict[bytes, Guest] = {}
        self._owners: set[tuple[bytes, bytes]] = set()  # The key of a bot, and of who runs it.
        self._marks: dict[bytes, tuple[int, bool]] = {}
        self._removals: dict[tuple[bytes, bytes], str] = {}
        self._starts: dict[bytes, list[Entry]] = {}
        self._nexts: dict[bytes, Entry] = {}
        self._successors: dict[bytes, Opening | None] = {}

    def take(self, entry: Entry) -> None:
        """Record an entry. A bad one is ignored, but a bad `open` makes the table unplayable."""
        try:
            self._record_entry(entry, entry.author, entry.payload)
        except CaratsError as error:
            if entry.kind == "open":
                self.unplayable = text.printable(error)

    def _record_entry(self, entry: Entry, author: bytes, payload: object) -> None:
        match entry.kind:
            case "open":
                self.opening = read_opening(entry)
                self.customs = self.opening.customs
            case "customs" if author == self.opener and author not in self._starts:
                # Only a stored table has this entry. The first that sets a custom counts.
                if self.opening and self.opening.is_stored and self.customs == NO_CUSTOMS:
                    self.customs = Customs.read(*fields(payload, "clock", "help"))
            case "join":
                self._joins[entry.id] = _read_join(entry)
            case "runs":
                bot, signature = fields(payload, "bot", "signature")
                entries.verify(bot, signature, "owner", entry.table + author)
                self._owners.add((bot, author))
            case "ready":
                count, ready = fields(payload, "count", "ready")
                mark = (number(count, 2**32), flag(ready))
                self._marks[author] = max(mark, self._marks.get(author, mark))
            case "leave":
                self.gone.add(author)
            case "remove":
                key, why = fields(payload, "key", "why")
                self._removals[author, blob(key)] = why if why in REMOVALS else "asked"
            case "start":
                self._starts.setdefault(author, []).append(entry)
            case "next":
                self._nexts.setdefault(author, entry)
            case "chat":
                line, _ = fields(payload, "text", "count")
                self.chat.append((author, text.printable(line)))

    @property
    def opener(self) -> bytes | None:
        return self.opening.entry.author if self.opening else None

    @property
    def guests(self) -> list[Guest]:
        """The guests who have joined and are still here, in the order heard."""
        here = {
            guest.key: guest
            for guest in self._joins.values()
            if guest.key not in self.gone and not self.removal(guest.key)
        }
        return list(here.values())

    @property
    def lineup(self) -> list[Guest]:
        """The guests as they will be seated, in an order that the relay has no say in."""
        return sorted(self.guests, key=lambda g: (g.key != self.opener, g.bot, text.folded(g.name)))

    def guest(self, key: bytes) -> Guest | None:
        return next((guest for guest in self._joins.values() if guest.key == key), None)

    def owner_of(self, bot: Guest, among: Sequence[Guest]) -> Guest | None:
        """Return the guest who has stated, with the bot's signature, that their machine runs it."""
        return next((guest for guest in among if (bot.key, guest.key) in self._owners), None)

    def mark(self, key: bytes) -> tuple[int, bool]:
        """Return how often this guest has changed its ready mark, and the mark."""
        return self._marks.get(key, (0, False))

    def is_ready(self, key: bytes) -> bool:
        return self.mark(key)[1]

    def removal(self, key: bytes) -> str | None:
        """Return why the opener turned this guest away, as one of `REMOVALS`, or None."""
        return self._removals.get((self.opener or b"", key))

    def successor(self, keys: Sequence[bytes]) -> Opening | None:
        """Return the table to move to, as named by the first of these authors who names one."""
        for key in filter(self._nexts.__contains__, keys):
            if key not in self._successors:
                # Read only now, since rules are costly to check and any guest can sign a `next`.
                self._successors[key] = read_next(self._nexts[key].payload)
            if self._successors[key]:
                return self._successors[key]
        return None

    def seating(self) -> Seating | None:
        """Return who sits where, once the opener's `start` and all the joins in it are here."""
        if self.opening is None or self.opening.entry.author not in self._starts:
            return None
        start, *others = sorted(self._starts[self.opening.entry.author])
        if others:
            twice = Message("signed two different entries for `{kind}`", kind=start.kind)
            raise Fouled(start, twice, others[0])
        try:
            ids = listed_in(start)
        except Malformed as error:
            raise Fouled(start, Message("a malformed start: {why}", why=error.message)) from None
        if not self._joins.keys() >= set(ids):
            return None
        guests = tuple(self._joins[join] for join in ids)
        if len(guests) not in self.opening.seat_counts:
            reason = Message("started with {n} seats, against the table's rules", n=len(guests))
            raise Fouled(start, reason)
        if any(clash(guest, guests[:seat]) for seat, guest in enumerate(guests)):
            raise Fouled(start, Message("started with a repeated key, name, seed or anchor"))
        if not self.opening.is_stored and all(guest.key != self.opener for guest in guests):
            # It could void the game with a second `start`, and no player would be named.
            raise Fouled(start, Message("started without taking a seat"))
        return Seating(self.opening, start, guests, tuple(guest.key for guest in guests))


def listed_in(start: Entry) -> list[bytes]:
    """Return the ids of the `join` entries that a `start` seats."""
    [joins] = fields(start.payload, "joins")
    return [blob(join) for join in array(joins, 0, SEAT_COUNTS[-1])]


def read_next(payload: object) -> Opening | None:
    """Return the table that the payload of a `next` entry names, if it can be played."""
    try:
        successor = entries.parse(*fields(payload, "open"))
        return read_opening(successor) if successor.kind == "open" else None
    except CaratsError:
        return None


def clash(guest: Guest, others: Sequence[Guest]) -> bool:
    """Whether a guest shares a key, a name, a seed or an anchor with any of the others."""
    return any(
        guest.key == other.key
        or guest.name == other.name
        or guest.commitment == other.commitment
        or guest.anchor == other.anchor
        for other in others
    )


def _read_join(entry: Entry) -> Guest:
    name, wish, commitment, anchor, bot = fields(
        entry.payload, "name", "colour", "commitment", "anchor", "bot"
    )
    colour = None if wish is None else GEMS[number(wish, len(GEMS) - 1)]
    return Guest(entry, text.name(name), colour, blob(commitment), blob(anchor), flag(bot))
