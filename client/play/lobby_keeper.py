"""Carries out what a person asks of a lobby: bots, new options, the start and a rematch.

These take time, and some need a new table, so the `LobbyKeeper` notes each wish and acts on it in
`catch_up`. The last table's opener opens the next one, for as long as they are there.
"""

from functools import partial

from carats.client.bots.group import bot_names
from carats.client.model import table_text
from carats.client.model.snapshot import Rematch
from carats.client.play.current_table import CurrentTable
from carats.client.play.evening import Evening
from carats.client.session import deadlines, seats
from carats.client.session.session import Session
from carats.errors import CaratsError
from carats.messages import Message, Text
from carats.protocol.seat import admission
from carats.protocol.table import succession
from carats.protocol.table.lobby import Customs, Guest, Opening
from carats.protocol.table.referee import Status
from carats.rules import Rules


def _next_opener(session: Session) -> Guest | None:
    """Return who opens the rematch, or None if it is whoever asks first."""
    referee = session.referee
    opener = referee.lobby.opener
    if opener in session.present and succession.keeps_evenings(referee, opener):
        return referee.lobby.guest(opener or b"")
    return next((g for g in succession.asking_again(referee) if g.key in session.present), None)


def _is_next_opener(session: Session) -> bool:
    opener = _next_opener(session)
    return session.signer is not None and (opener is None or opener.key == session.signer.key)


class LobbyKeeper:
    def __init__(self, table: CurrentTable, evening: Evening) -> None:
        self.starts_itself = False
        self.bots_to_seat: list[str] = []  # By name, once the lobby is ready for them.
        self._table, self._bots, self._evening = table, table.bots, evening
        self._is_solo, self._is_scripted = table.host.is_solo, table.settings.is_scripted
        self._rematch_at: bytes | None = None  # The table at which the person asked for a rematch.
        self._bots_to_replace: set[str] = set()  # By name, with bots of the chosen level.
        self._ready_at: bytes | None = None  # A table to which the person's ready mark is carried.
        self._searched_at: bytes | None = None  # The last lobby whose opener was looked for here.

    @property
    def has_room(self) -> bool:
        return self._table.is_opener and len(self._expected) < max(self._opening.seat_counts)

    @property
    def must_get_ready(self) -> bool:
        """Whether the person has yet to say that they are ready, even if the start came first."""
        table, referee = self._table, self._table.referee
        early = table.in_lobby or referee.status is Status.DEALING
        if not early or table.key is None or self._ready_at == referee.table:
            return False
        return table.session.online and not referee.lobby.is_ready(table.key)

    @property
    def awaits_bots(self) -> bool:
        return self._expected != self._guest_names

    @property
    def awaits_rematch(self) -> bool:
        return self._rematch_at == self._table.referee.table

    @property
    def _opening(self) -> Opening:
        assert self._table.opening is not None
        return self._table.opening

    @property
    def _guest_names(self) -> set[str]:
        return {guest.name for guest in self._table.referee.lobby.guests}

    @property
    def _expected(self) -> set[str]:
        """The names of those who are here, or about to be."""
        return {*self._guest_names, *self._bots.names, *self.bots_to_seat}

    def rematch_facts(self) -> Rematch:
        """Describe for the snapshot who wants a rematch, and who is to open it."""
        session, referee, own = self._table.session, self._table.referee, self._table.key
        opener, holders = _next_opener(session), referee.handovers.holders()
        # A seat that has changed hands goes by its holder's name.
        names = {g.key: (holders.get(seat) or g).name for seat, g in enumerate(referee.seated)}
        askers = (g.key for g in succession.asking_again(referee) if g.key in session.present)
        return Rematch(
            asked_by=tuple(names[key] for key in askers if key != own),
            has_asked=self.awaits_rematch,
            opener=names.get(opener.key, opener.name) if opener and opener.key != own else None,
        )

    # What the person asks for

    def start(self) -> None:
        """Start the game now, or as soon as the expected bots have sat down."""
        waits_for_bots = self._is_solo or self._bots_to_replace
        if waits_for_bots and len(self._expected) in self._opening.seat_counts:
            self.starts_itself = True  # The bots may still be sitting down.
        else:
            self._sign_start()

    def add_bots(self, count: int, *taken: str) -> None:
        self.bots_to_seat += bot_names(count, {*self._expected, *taken})

    def remove(self, key: bytes) -> None:
        """Send the guest with this key away from the table."""
        name = str(self._table.referee.name_of(key))
        self._table.session.do(partial(admission.remove, key=key))
        self._bots.names.discard(name)

    def set_level(self, level: str) -> None:
        self._bots.level = level
        self._bots_to_replace |= self._bots.names

    def set_players(self, count: int | None) -> None:
        """Reopen the table with this many seats, and add or remove bots to fit."""
        rules = self._opening.rules
        if count:
            rules.check_for(count)
            missing, guests = count - len(self._expected), self._table.referee.lobby.guests
            bots = [guest for guest in guests if guest.key in self._bots.keys]
            if -missing > len(bots):
                raise CaratsError(
                    Message("more than {count} are here: `remove` someone first", count=count)
                )
            if missing < 0:
                for bot in bots[missing:]:
                    self.remove(bot.key)
            elif self._is_solo:
                self.add_bots(missing)
        self._table.reopen(rules, count)

    def set_rules(self, rules: Rules) -> None:
        opening = self._opening
        if opening.seats:
            rules.check_for(opening.seats)
        if rules != opening.rules:
            self._table.reopen(rules, opening.seats)

    def set_customs(self, customs: Customs) -> None:
        secret = self._table.session.endpoint.password
        deadlines.check_can_be_slow(customs, secret, is_solo=self._is_solo)
        if customs != self._table.referee.lobby.customs:
            self._table.reopen(self._opening.rules, self._opening.seats, customs)

    def rematch(self) -> None:
        """Ask for a rematch, and open or follow its table as soon as that is possible."""
        session = self._table.session
        if not (session.referee.successor or _is_next_opener(session)):
            session.do(lambda seat: seat.sign(succession.ASKS_AGAIN, {}))
        self._bots.names.clear()
        self._rematch_at = session.referee.table
        self._go_to_rematch()

    # Carrying it out

    def catch_up(self) -> None:
        """Take the next step towards what was asked. Raises `TurnedAway` at a closed table."""
        table, session, referee = self._table, self._table.session, self._table.referee
        if table.next_session or not (session.online or self._is_lobby_closed):
            return
        if referee.game:
            self._go_to_rematch()
        elif referee.successor:
            self._follow_opener(referee.successor)
        elif self._is_lobby_closed:
            self._go_on_without_opener()
        elif self._searched_at != referee.table:
            self._searched_at = referee.table
            self._take_back_opening()
            self.catch_up()
        elif self._ready_at == referee.table:
            self._ready_at = None
            session.do(lambda seat: seat.set_ready(True))
        elif table.is_opener and admission.must_renew(referee.entries.values()):
            table.reopen(self._opening.rules, self._opening.seats)
        elif table.is_opener and session.delivered:
            self._fill_seats()  # The host has our removals, so a new bot finds room.

    def _take_back_opening(self) -> None:
        """Change to the opener's seat, if this person announced the lobby and crashed on the way.

        The others have then opened the table, and nobody else can start its game.
        """
        table, lobby, saved = self._table, self._table.referee.lobby, self._table.session.saved
        if saved and lobby.opening and not (table.is_opener or lobby.guest(lobby.opener or b"")):
            seat_file = seats.of_opener(lobby.opening, saved.ticket.name)
            if seat_file:
                table.session.abandon()
                table.change_seat(seat_file)

    def _go_to_rematch(self) -> None:
        """Follow the rematch, or open it with as many bots. A spectator follows unasked."""
        table, referee = self._table, self._table.referee
        is_spectator = table.session.saved is None  # A seat's giver may want the next one.
        follows_unasked = is_spectator and table.feed.outcome and not self._is_scripted
        if referee.successor and (self.awaits_rematch or follows_unasked):
            table.follow(referee.successor)
        elif self.awaits_rematch and _is_next_opener(table.session):
            table.reopen(self._opening.rules, self._opening.seats)
            self.bots_to_seat = [g.name for g in referee.started.seating.guests if g.bot]
            self.starts_itself = self._is_solo and self._is_scripted

    @property
    def _is_lobby_closed(self) -> bool:
        referee = self._table.referee
        return referee.status is Status.ABANDONED and not (referee.game or referee.successor)

    def _go_on_without_opener(self) -> None:
        """Move to a lobby that replaces a closed one, if the evening has already begun."""
        table, referee = self._table, self._table.referee
        staying = (g.key for g in referee.lobby.lineup if g.key in table.session.present)
        heir = next((key for key in staying if succession.keeps_evenings(referee, key)), None)
        replacement = succession.replacement(referee)
        if self._is_scripted or not (self._evening.standings and (heir or replacement)):
            raise admission.TurnedAway(Message("the opener has closed the table"))
        if replacement:
            table.follow(replacement)
        elif heir == table.key:
            table.reopen(self._opening.rules, self._opening.seats)
        if table.next_session:
            table.feed.add(Message("The opener has left, so everyone moves on."), "strong")

    def _fill_seats(self) -> None:
        session, bots = self._table.session, self._bots
        while self.bots_to_seat:
            bots.seat(session.endpoint, self._opening, self.bots_to_seat.pop(0))
        self._bots_to_replace &= bots.names
        if self._bots_to_replace and self._guest_names >= self._bots_to_replace:
            self._replace_bots()
        elif self.starts_itself and self._guest_names >= bots.names and not self.obstacle:
            self.starts_itself = False
            self._sign_start()

    @property
    def obstacle(self) -> Text | None:
        """Why the game cannot start yet. Only the opener is told."""
        session = self._table.session
        if session.seat is None or not self._table.is_opener:
            return None
        return admission.why_not_start(session.seat, session.attending)

    def _sign_start(self) -> None:
        session = self._table.session
        session.do(lambda seat: admission.start(seat, session.attending))

    def _replace_bots(self) -> None:
        guests = self._table.referee.lobby.guests
        leaving = [guest for guest in guests if guest.name in self._bots_to_replace]
        self.add_bots(len(leaving))
        for guest in leaving:
            self.remove(guest.key)
        self._bots_to_replace.clear()

    def _follow_opener(self, successor: Opening) -> None:
        table, old = self._table, self._table.opening
        if old and old.customs != successor.customs:
            terms = table_text.customs_summary(successor.customs)
            table.feed.add(Message("The customs have changed. {terms}", terms=terms), "strong")
        elif old is None or (old.rules, old.seats) != (successor.rules, successor.seats):
            table.feed.add(Message("Everyone moves to a new table: check its options."), "strong")
        else:
            same = Message("Everyone moves to a new table, with the same rules.")
            table.feed.add(same, "faint")
            marked = table.key and table.referee.lobby.is_ready(table.key)
            if marked or self._ready_at == table.referee.table:
                self._ready_at = successor.entry.id
        table.follow(successor)
