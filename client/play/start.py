"""The four ways into a game: play, host, join and watch. Each gives a controller, not yet running.

Nothing here prints, exits or owns the event loop. Whatever has to be asked or told goes through
`Questions`, and a start that fails or is cancelled leaves no relay running and no seat locked.
"""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from carats.client.model import debrief
from carats.client.net import discovery, host_access, reconnection
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.net.discovery import FoundHost
from carats.client.net.host_access import HostAccess
from carats.client.net.questions import Questions, shared_password
from carats.client.play.controller import Controller
from carats.client.play.hosting import LocalHost
from carats.client.play.settings import Settings
from carats.client.reports.analysis import story_of
from carats.client.session import (
    deadlines,
    given_seats,
    old_seats,
    relays,
    seat_choice,
    seats,
    visits,
)
from carats.client.session.old_seats import OldSeat
from carats.client.session.relays import HostSettings
from carats.client.session.seat_choice import LockedSeat, TableStatus
from carats.client.session.seats import TableOptions
from carats.client.session.session import Session, players_at
from carats.client.storage import folders, seat_files
from carats.client.storage.seat_files import SeatFile, Ticket
from carats.client.system import shell
from carats.client.text import results
from carats.errors import CaratsError
from carats.messages import Message, Text, listed
from carats.protocol import audit
from carats.protocol.wire.text import folded
from carats.server.relay import PortTaken


async def play(settings: Settings, questions: Questions) -> Controller:
    """Set up a game against bots alone, after offering to resume an unfinished one."""
    settings = replace(settings, is_scripted=not questions.can_ask())
    deadlines.check_can_be_slow(settings.customs, None, is_solo=True)
    if settings.resume:
        old_seat: SeatFile | None = seats.by_id(settings.resume, "play")
    else:
        old_seat = None if settings.new else await _solo_game_to_resume(questions)
    local_host = LocalHost()
    with _closing_on_failure(local_host, old_seat):
        endpoint = await local_host.listen_alone()
        seat_file = old_seat or _new_seat("play", settings, endpoint.address)
        controller = Controller(Session(endpoint, seat_file), settings, local_host)
    if old_seat is None:
        bots = (settings.options or TableOptions()).usual_players - 1
        controller.bring_bots(bots, start=settings.is_scripted)
    return controller


async def host(settings: Settings, hosted: HostSettings, questions: Questions) -> Controller:
    """Run a relay for friends, and take a seat at it."""
    settings = replace(settings, is_scripted=not questions.can_ask())
    old_seat, local_host = await _seat_to_host(settings, hosted, questions), LocalHost()
    password = relays.chosen_secret(hosted, old_seat.notes.code if old_seat else None)
    warnings: list[Text] = []
    with _closing_on_failure(local_host, old_seat) as undo:
        if old_seat and (old_seat.saved.journal or old_seat.notes.guarded):
            advice, asked = Message("add --password"), questions if questions.can_ask() else None
            password = await host_access.secret_for_hosting(
                old_seat.notes, password, asked, warnings.append, advice
            )
        hosted = replace(hosted, password=password or host_access.secret_from_environment())
        deadlines.check_can_be_slow(settings.customs, hosted.password)
        try:
            endpoint = await local_host.listen(hosted)
        except PortTaken as error:
            raise (error if settings.new else _with_way_back(error, hosted.port)) from None
        assert local_host.relay is not None
        questions.tell(*relays.announcement(local_host.relay, settings.table))
        seat_file = old_seat or _new_seat("host", settings, endpoint.address)
        undo.callback(seat_file.close)
        seat_file.save_notes(relays.noted(seat_file.notes, hosted, endpoint))
        session = Session(replace(endpoint, prompt=shared_password(questions)), seat_file)
    controller = Controller(session, settings, local_host)
    for warning in warnings:
        controller.warn(warning)
    if not session.resumed:
        controller.bring_bots(hosted.bots)
    return controller


async def join(settings: Settings, address: Address | None, questions: Questions) -> Controller:
    """Take a seat, or take it back. With no address, search the local network."""
    settings = replace(settings, is_scripted=not questions.can_ask())
    access, is_given = HostAccess(questions, settings.code), address is not None
    is_new = settings.new or settings.seat_code
    if not is_new and (back := await _old_seat_to_rejoin(settings, address, access, questions)):
        seat_file, endpoint = back
        with _closing_on_failure(seat_file):
            endpoint = await _offer_to_drop_password(seat_file, endpoint, questions)
        return Controller(Session(endpoint, seat_file), settings)
    code = settings.seat_code
    if address is None:
        address, table, _ = await questions.choose_table(settings.table, to_sit=not code)
        settings = replace(settings, table=table)
    endpoint = await access.reach(address, is_given=is_given)
    if code:
        seat_file = await given_seats.look_up(endpoint, code, settings.ticket("join", address))
    else:
        deadlines.check_can_be_slow(settings.customs, endpoint.password)
        seat_file = _new_seat("join", settings, address)
    return Controller(Session(endpoint, seat_file), settings)


async def watch(settings: Settings, address: Address | None, questions: Questions) -> Controller:
    """Follow a table with no seat at it. With no address, search the local network."""
    settings = replace(settings, is_scripted=not questions.can_ask())
    table = settings.table
    if address is None:
        address, table, _ = await questions.choose_table(table, to_sit=False)
    endpoint = await HostAccess(questions, settings.code).reach(address)
    return Controller(Session(endpoint, table_name=table, log=folders.new_log()), settings)


@contextmanager
def _closing_on_failure(*held: LocalHost | SeatFile | None) -> Iterator[ExitStack]:
    """Close these if the block raises an exception or is cancelled. The block may add more."""
    with ExitStack() as undo:
        for each in filter(None, held):
            undo.callback(each.close)
        yield undo
        undo.pop_all()


def _new_seat(command: str, settings: Settings, address: Address) -> SeatFile:
    rules, players = settings.options or TableOptions()
    return seats.new(settings.ticket(command, address), rules, players, settings.customs)


async def _seat_to_host(
    settings: Settings, hosted: HostSettings, questions: Questions
) -> SeatFile | None:
    """Lock the seat of the latest game that can go on. One from another day is offered first."""
    if settings.resume:
        return seats.by_id(settings.resume, "host", "join")
    if settings.new:
        return None
    for seat in old_seats.taken_by(settings.ticket("host", Address(hosted.bind, hosted.port))):
        can_go_on = seat_choice.could_go_on(seat) and not seat.is_over
        if can_go_on and (seat_file := seat_files.claim(seat.path)):
            with _closing_on_failure(seat_file):
                is_asked = questions.can_ask() and not seat_files.is_recent(seat.path)
                if not is_asked or await _accepts_offer(seat, questions):
                    return seat_file
            seat_file.close()
            break
    return None


def _with_way_back(error: PortTaken, port: int) -> CaratsError:
    """Add to the error how to rejoin a game that another player here now hosts on that port."""
    hosted = old_seats.matching(lambda ticket: ticket.command in ("host", "join"))
    there = (seat for seat in hosted if seat.is_host and seat.address and seat.address.port == port)
    if (seat := next(there, None)) is None:
        return error
    return CaratsError(
        Message(
            "{problem}.\nIf your unfinished game is hosted there now: {command}",
            problem=error.message,
            command=shell.join(seat.command(as_guest=True)),
        )
    )


async def _old_seat_to_rejoin(
    settings: Settings, address: Address | None, access: HostAccess, questions: Questions
) -> tuple[SeatFile, Endpoint] | None:
    if settings.resume is None:
        back = await _best_seat_to_join(settings, address, access, questions)
        return (back.seat_file, back.endpoint) if back else None
    seat_file = seats.by_id(settings.resume, "join", "host")
    with _closing_on_failure(seat_file):
        seat = OldSeat(seat_file.path)
        if (endpoint := await _find_host(seat, address, access)) is None:
            raise CaratsError(Message("found no host with that seat's table: give its address"))
        return seat_file, endpoint


def _own_seats(settings: Settings, address: Address | None) -> Iterator[OldSeat]:
    """Yield the old seats that this `join` could mean: a guest's, or a host's at that address."""

    def fits(asked: str | None, stored: str | None) -> bool:
        return asked is None or folded(asked) == folded(stored or "")

    def is_own(ticket: Ticket) -> bool:
        hosted_there = ticket.command == "host" and ticket.address == str(address)
        same_request = fits(settings.name, ticket.name) and fits(settings.table, ticket.table_name)
        return (ticket.command == "join" or hosted_there) and same_request

    return old_seats.matching(is_own)


# Going back to an old seat. `seat_choice` ranks them, and one that is passed over is kept.


async def _best_seat_to_join(
    settings: Settings, address: Address | None, access: HostAccess, questions: Questions
) -> LockedSeat | None:
    """Lock and return the old seat that `join` should go back to, or None for a new seat.

    A game in which others wait comes first, then today's table, and then any other game. A game
    that has ended is shown first: to a person at its table, and to a script as text.
    """

    async def reach(seat: OldSeat) -> Endpoint | None:
        if (endpoint := await _place_to_look(seat, address, settings.table, access)) is None:
            _pass_over(seat, questions)
        return endpoint

    def is_shown(seat: OldSeat, _: TableStatus) -> bool:
        return questions.can_ask() and seat.saved.has_started

    tell_ending = partial(_tell_ending, questions=questions)
    back = await seat_choice.take_best(_own_seats(settings, address), reach, is_shown, tell_ending)
    if back is None or back.status is TableStatus.LIVE or back.status.has_ended:
        return back
    with _closing_on_failure(back.seat_file):
        has_choice = await _has_todays_table(back, settings.table, searches=address is None)
        if not has_choice and await _goes_back(back, questions):
            return back
    back.seat_file.close()
    _pass_over(back.seat, questions)
    return None


def _tell_ending(session: Session, questions: Questions) -> None:
    report, seat = audit.report(session.referee), session.seat_number
    story = story_of(report) if report.result else None
    told = debrief.of_past_game(story, seat) if story else None
    lines = [*results.lines(report), *(debrief.in_sentences(told) if told else ())]
    for line in (*seat_choice.where_it_ended(session), *lines):
        questions.notice(line)


async def _place_to_look(
    seat: OldSeat, given: Address | None, table: str | None, access: HostAccess
) -> Endpoint | None:
    """Return the way to a seat's host, or None if a search finds only other tables.

    In that case the seat's last host is not tried, since one that is gone is slow to time out.
    """
    last, own = seat.address, seat.saved.table
    if given or own is None or (last and last.is_loopback):
        return await _find_host(seat, given, access)
    holders, hosts = await asyncio.gather(discovery.search(own), discovery.search())
    others = [choice.address for choice in discovery.choices(hosts, table, to_sit=True)]
    if others and not holders and last not in others:
        return None
    return await _best_holder(seat, holders, access)


async def _find_host(seat: OldSeat, given: Address | None, access: HostAccess) -> Endpoint | None:
    """Return the way to the given host, or to the one that has this seat's table, or had it."""
    if given:
        return await access.reach(given, seat.notes.code)
    table, last = seat.saved.table, seat.address
    stays = table is None or (last and last.is_loopback)
    return await _best_holder(seat, [] if stays else await discovery.search(table), access)


async def _best_holder(
    seat: OldSeat, holders: list[FoundHost], access: HostAccess
) -> Endpoint | None:
    """Choose among the hosts that claim a seat's table. Any but its last may be a stranger."""
    notes, saved, last = seat.notes, seat.saved, seat.address
    addresses = [found.address for found in holders]
    if not addresses or addresses == [last]:
        return await access.reach(last, notes.code, is_given=False) if last else None
    # The seat's notes say whether to ask for a password. A file of release 1.0 has none.
    guarded = holders[0].reply.password if notes.guarded is None else notes.guarded
    home = await access.unseen(last or addresses[0], notes.code, guarded=guarded)
    assert saved.table is not None
    players = players_at(saved.replayed(), saved.key)
    offers = await reconnection.survey(map(home.moved_to, addresses), saved.table, players)
    if offers:
        return offers[0][1]
    return home if last in addresses else home.moved_to(addresses[0])


async def _has_todays_table(back: LockedSeat, table: str | None, *, searches: bool) -> bool:
    """Whether there is a newer lobby that the person may want in place of the old seat."""
    if searches:
        found = discovery.choices(await discovery.search(), table, to_sit=True)
        if any(choice.address != back.endpoint.address for choice in found):
            return True
    return await visits.has_other_lobby(back.endpoint, table, back.seat)


async def _goes_back(back: LockedSeat, questions: Questions) -> bool:
    """Decide, or ask, whether to go back to a game in which nobody is waiting."""
    seat, status = back.seat, back.status
    is_there = status in (TableStatus.DESERTED, TableStatus.DROPPED)
    belongs = is_there or seat.was_at(back.endpoint.address)
    is_current = seat.is_slow or seat_files.is_recent(seat.path)
    if belongs and is_current and (is_there or not seat.is_over):
        return True
    if status is TableStatus.DROPPED or seat.is_over or not seat.saved.has_started:
        return False
    if questions.can_ask():
        return await _accepts_offer(seat, questions)
    return belongs and status is not TableStatus.MISSING


async def _offer_to_drop_password(
    seat_file: SeatFile, endpoint: Endpoint, questions: Questions
) -> Endpoint:
    """Ask whether to play on at a host that has lost its password, and return the way in."""
    notes = seat_file.notes
    if not (notes.guarded and questions.can_ask()) or notes.code or endpoint.is_found:
        return endpoint
    try:
        connection = await HostConnection.greet(endpoint.address)
    except ConnectionLost:
        return endpoint
    connection.close()
    if not connection.handshake.has_secret and await questions.confirm(
        Message(
            "This table had a password, and the host at {address} has none.",
            address=endpoint.address,
        ),
        Message(
            "Type `yes` to play where anybody can watch, or press Enter to wait for a password."
        ),
    ):
        seat_file.save_notes(notes._replace(address=str(endpoint.address)).without_password())
        return replace(endpoint, password=None)
    return endpoint


async def _solo_game_to_resume(questions: Questions) -> SeatFile | None:
    """Offer the latest unfinished game against bots, and delete it if the person says no."""
    bot_paths = seats.house_bot_paths()
    for seat in old_seats.matching(lambda ticket: ticket.command == "play"):
        if (own := seat_files.take(seat.path)) is None:
            continue
        with ExitStack() as locks, ExitStack() as own_lock:
            own_lock.callback(own.close)
            bots = seats.take_all(bot_paths.get(own.saved.table or b"", []))
            for bot in bots:
                locks.callback(bot.close)
            # A lobby of one's own bots holds nothing to go on with.
            has_started = any(each.saved.has_started for each in (own, *bots))
            if has_started and (not bots or seat.is_over):
                continue
            rivals = listed(sorted(bot.saved.ticket.name for bot in bots))
            if has_started and await questions.confirm(
                Message("You have an unfinished game against {rivals}.", rivals=rivals),
                Message("Press Enter to resume it, or type `no` to give it up for a new one."),
                default=True,
            ):
                own_lock.pop_all()
                return own
            for seat_file in (own, *bots):
                seat_file.discard()
            if has_started:
                return None
    return None


async def _accepts_offer(seat: OldSeat, questions: Questions) -> bool:
    """Ask whether to go on with this unfinished game."""
    return await questions.confirm(
        Message(
            "You have an unfinished game of {when} with {others}.",
            when=seat.when,
            others=listed(seat.others),
        ),
        Message(
            "Type `yes` to go on with it, or press Enter for a new table. It is kept either way."
        ),
    )


def _pass_over(seat: OldSeat, questions: Questions) -> None:
    """Tell the person that an unfinished game is kept, though a new seat is being taken."""
    if seat.saved.has_started and not seat.is_over:
        questions.notice(
            Message(
                "Your unfinished game of {when} with {others} is kept. "
                "`carats seats` shows how to go on with it, or give it up.",
                when=seat.when,
                others=listed(seat.others),
            )
        )
