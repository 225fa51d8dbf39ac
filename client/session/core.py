"""Save, then send: all of a session that needs no socket, clock or event loop.

The core takes frames from the host and decisions from a chooser, signs whatever else is due, and
saves. Only then does it send. A seat that sent an entry and lost it in a crash could sign another
for the same step, which is the proof of a cheat.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

from carats.client.storage.seat_files import CorruptSeat, SessionStore, Ticket
from carats.errors import CaratsError
from carats.items import GEMS
from carats.messages import Message, Text
from carats.protocol.crypto.work import Job
from carats.protocol.seat import admission
from carats.protocol.seat.admission import TurnedAway
from carats.protocol.seat.holder import SPENT, Holder
from carats.protocol.seat.seat import Seat, Unsendable
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import entries, frames, limits, text
from carats.protocol.wire.encoding import blob
from carats.protocol.wire.entries import Entry, Signer
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.frames import Frame
from carats.server.system.files import DiskError


class Retention(Enum):
    """For how long a session keeps its seat file.

    A session begins at UNTIL_DONE, or at UNTIL_RETIRED if it is made with `keeps_seat`.
    `keep_for_duties` moves between UNTIL_DONE and FOR_DUTIES, and `set_aside` leads from any state
    to SET_ASIDE. In every state, the file of a seat that is turned away is deleted.
    """

    UNTIL_DONE = auto()  # Until the seat has signed its last entry.
    FOR_DUTIES = auto()  # Likewise, but it outlasts a handover, to bring a relay or bots back.
    UNTIL_RETIRED = auto()  # Until the caller has used the result, and calls `retire`.
    SET_ASIDE = auto()  # Even after `retire`, in case the game plays on.


class SessionCore(ABC):
    """One seat or spectator at one table. A spectator's store has no seat file.

    A seat's taker is a spectator too until its `takeover` has come back, and so is its giver from
    its `handover` on: `seat` and `signer` are then None, and only `holder` is set.
    """

    seat_type: type[Seat] = Seat

    def __init__(self, store: SessionStore, *, keeps_seat: bool = False) -> None:
        self.saved = saved = store.seat_file.saved if store.seat_file else None
        self.referee = Referee(b"")
        self.seat: Seat | None = None
        self.holder: Holder | None = None
        self.signer = Signer(saved.secrets.signing) if saved and not saved.holding else None
        self.takes_seats = False  # Whether to consent to run a bot for a player who must go.
        self.retention = Retention.UNTIL_RETIRED if keeps_seat else Retention.UNTIL_DONE
        self.resumed = bool(saved and saved.journal)
        self.online = False  # Connected, and the host has sent all that it held.
        self.failure: BaseException | None = None  # What ended the session, if anything has.
        self.on_notice: list[Callable[[Text], None]] = []
        self._store = store
        self._on_host: set[bytes] = set()
        self._refused_chat: set[bytes] = set()  # Posting it again and again would be a flood.
        self._namesake: object = None
        if saved and saved.table:
            self.entered(saved.table)
            for entry in saved.journal:
                self.referee.take(entry)
            self._follow_holder()

    @abstractmethod
    def _send(self, outgoing: list[Entry]) -> None:
        """Start these on their way to the host. They are on disk, and may be lost on the way."""

    @abstractmethod
    def wake(self) -> None:
        """Tell all who wait on this session that something may have changed."""

    def warn(self, warning: Message) -> None:
        """Pass a notice to the seat's owner."""
        for listener in self.on_notice:
            listener(warning)

    # Decisions

    def do(self, decision: Callable[[Seat], None]) -> None:
        """Let a decision sign its entries; then save and send them. It may raise `CaratsError`."""
        if self.failure:
            raise self.failure
        if self.seat is None:
            raise CaratsError(Message("a spectator cannot do that"))
        if not self.online:
            raise CaratsError(Message("the host is out of reach"))
        try:
            decision(self.seat)
            self._sign_save_send()
        except (Unsendable, DiskError) as error:
            self.fail(error)
            raise
        self.wake()

    def chat(self, line: str) -> None:
        if len(line) > limits.CHAT_LENGTH:
            raise CaratsError(
                Message("a chat line has at most {most} characters", most=limits.CHAT_LENGTH)
            )
        # The count makes a line that is said twice two entries.
        payload = {"text": text.printable(line), "count": len(self.referee.lobby.chat)}
        self.do(lambda seat: seat.sign("chat", payload))

    def abandon(self) -> None:
        """Give the seat up for good, and tell the table if it can be reached."""
        self._sign_leave()
        self.retire()

    def set_aside(self) -> None:
        """Leave the table, which frees its name, but keep the seat file in case it plays on."""
        self._sign_leave()
        self.retention = Retention.SET_ASIDE

    def keep_for_duties(self, has_duties: bool) -> None:
        """Say whether this process runs a relay or bots, which the seat file must bring back."""
        if self._retires_itself:
            self.retention = Retention.FOR_DUTIES if has_duties else Retention.UNTIL_DONE

    @property
    def _retires_itself(self) -> bool:
        return self.retention in (Retention.UNTIL_DONE, Retention.FOR_DUTIES)

    def _sign_leave(self) -> None:
        if self.online and not self.failure:
            # A seat that has used up its entries, or cannot save one, may still go.
            with suppress(CaratsError):
                self.do(lambda seat: seat.sign("leave", {}))

    def retire(self) -> None:
        """Delete the seat file, unless it was set aside."""
        if self.retention is not Retention.SET_ASIDE:
            self._store.retire_seat()

    @property
    def seat_number(self) -> int | None:
        """The number of this session's seat, or None for a spectator and before the start."""
        return self.seat.number if self.seat else None

    @property
    def has_seat_file(self) -> bool:
        """Whether the same command would take this seat back."""
        return self._store.seat_file is not None

    @property
    def delivered(self) -> bool:
        """Whether the host holds every entry that this session does."""
        return self.online and self._on_host >= self.referee.entries.keys()

    @property
    def over(self) -> bool:
        """Whether the game has ended, and this session has nothing more to sign, send or check."""
        bound = self.seat is not None and self.seat.bound_by is not None and not self.referee.fouls
        return self.referee.status.is_final and not bound and self.delivered and not self.jobs()

    # Proofs, which take too long to be made or checked here

    def jobs(self) -> list[Job]:
        """Return the proofs to make or check. The caller runs each, and then calls `job_done`."""
        return self.seat.jobs() if self.seat else self.referee.proof_checks()

    def job_done(self) -> None:
        """Sign and send whatever has become due, and wake those who wait on the session."""
        self._sign_save_send()
        self.wake()

    # News of the connection. The caller passes to `fail` whatever it cannot mend by reconnecting.

    def entered(self, table: bytes, namesake: object = None) -> None:
        """Note the table that the host gave us, and the `open` of any rival lobby of its name."""
        self._on_host, self._namesake = set(self._refused_chat), namesake
        if table != self.referee.table:
            if self.referee.entries:
                raise Malformed("the host answered with another table")
            self.referee = Referee(table)
            if saved := self.saved:
                seat = self.seat_type(saved.secrets, self.referee)
                self.holder = Holder(seat, saved.secrets, saved.holding)
                self._follow_holder()

    def _follow_holder(self) -> None:
        """Set `seat` and `signer` by whether the holder still holds the seat."""
        if self.holder:
            self.seat = self.holder.seat if self.holder.holds else None
            self.signer = self.seat.signer if self.seat else None

    def received(self, batch: list[Frame]) -> None:
        for kind, fields in batch:
            if kind == "entry":
                self._receive_entry(fields.get("entry"))
            elif kind == "refused":
                self._handle_refusal(blob(fields.get("id")), frames.read_refusal(fields))
            elif kind == "synced" and not self.online:
                self.online = True
                self._resend_missing_entries()
        self._sign_save_send()

    def fail(self, error: BaseException) -> None:
        """End the session: it takes no more decisions."""
        self.failure, self.online = self.failure or error, False
        if isinstance(error, TurnedAway):
            with suppress(DiskError):
                self._store.retire_seat()

    def _receive_entry(self, raw: object) -> None:
        entry_id = entries.id_of(raw) if isinstance(raw, bytes) else b""
        if entry_id not in self.referee.entries:
            try:
                entry = entries.parse(raw)
            except Malformed:
                return  # A forgery proves nothing about anybody.
            self._check_sole_signer(entry)
            if not self.referee.take(entry):
                return
        elif self.holder:
            self.holder.hear_echo(entry_id)
        self._on_host.add(entry_id)

    def _is_own(self, entry: Entry) -> bool:
        return self.holder is not None and entry.author == self.holder.seat.key

    def _check_sole_signer(self, unknown: Entry) -> None:
        """Raise if a new entry shows that another copy of this seat has been signing."""
        is_here = unknown.kind != "open" and unknown.table == self.referee.table
        holder = self.holder if is_here and self._is_own(unknown) else None
        if holder is None or not holder.is_contradicted_by(unknown):
            return
        if holder.is_taking:
            raise TurnedAway(SPENT)
        raise CorruptSeat(
            Message(
                "the seat file {path} lacks an entry that it signed, so it is a copy or was "
                "rolled back. It signs nothing more; add --new to take a new seat",
                path=self._store.seat_file.path,
            )
            if self._store.seat_file
            else Message("a copy of this seat has signed an entry, so it signs nothing more")
        )

    def _handle_refusal(self, entry_id: bytes, refusal: Refused) -> None:
        entry = self.referee.entries.get(entry_id)
        if entry is None:
            return
        self._on_host.add(entry_id)  # Sending it again would not help.
        if entry.kind == "chat":
            self._refused_chat.add(entry_id)
        if not self._is_own(entry):
            return
        if entry.kind == "join" and not self.referee.game:
            raise TurnedAway(
                Message("the table is full: {reason}. Choose another with --table", reason=refusal)
            )
        self.warn(
            Message("The host refused your `{kind}`: {reason}.", kind=entry.kind, reason=refusal)
        )

    # Save, then send

    def _resend_missing_entries(self) -> None:
        lacking = [e for e in self.referee.entries.values() if e.id not in self._on_host]
        # A crash may have come between writing an entry and syncing it.
        self._store.save(self.referee, sync=True)
        self._send(lacking)

    def _sign_save_send(self) -> None:
        if (holder := self.holder) is None:
            self._store.save(self.referee, sync=False)
            return
        if self.online:
            self._sign_due_entries(holder)
        self._follow_holder()
        outbox = holder.seat.outbox
        self._store.save(self.referee, holder.holding, sync=bool(outbox))
        self._send(outbox)
        outbox.clear()
        if self._retires_itself and self.has_seat_file and self._has_signed_its_last(holder):
            self._store.retire_seat()

    def _sign_due_entries(self, holder: Holder) -> None:
        assert self.saved is not None
        seat, ticket = holder.seat, self.saved.ticket
        holder.take_over(ticket.name, bot=ticket.strategy is not None)
        if holder.holds:
            if self.takes_seats and self.has_seat_file:
                with suppress(CaratsError):  # Others' requests may have used its quota up.
                    holder.consent()
            if self.referee.status is Status.LOBBY or seat.number is None:
                self._attend_lobby(seat, ticket)
            seat.act()

    def _attend_lobby(self, seat: Seat, ticket: Ticket) -> None:
        admission.check_welcome(seat, ticket.name)
        if self.referee.status is Status.LOBBY:
            wish = next((colour for colour in GEMS if str(colour) == ticket.colour), None)
            seat.join(ticket.name, wish, bot=ticket.strategy is not None)
            admission.keep_order(seat)
            admission.join_namesake(seat, self._namesake)
            self._namesake = None  # It was news only on arrival.
            lobby = self.referee.lobby
            everyone = frozenset(guest.key for guest in lobby.guests)
            starts_itself = lobby.customs.is_slow and lobby.opening and lobby.opening.seats
            if starts_itself and admission.why_not_start(seat, everyone) is None:
                admission.start(seat, everyone)

    def _has_signed_its_last(self, holder: Holder) -> bool:
        """Whether the file can go. A giver's stays until the seat is taken, to show its code."""
        if given := holder.given:
            is_taken = self.referee.handovers.takeovers_of(given)
            has_left = bool(is_taken) and self.retention is not Retention.FOR_DUTIES
        else:
            has_left = holder.seat.has_resigned
        return self.over or (has_left and self.delivered and not holder.has_consented)
