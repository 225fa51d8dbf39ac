"""Which old seat, if any, a person goes back to. One that is passed over is kept."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice
from typing import NamedTuple

from carats.client.net import discovery
from carats.client.net.address import Address
from carats.client.net.connection import ConnectionLost, Endpoint, HostConnection
from carats.client.play import table_search, unfinished
from carats.client.play.questions import Questions
from carats.client.session import old_seats
from carats.client.session.old_seats import Prospect
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SeatFile
from carats.messages import Message, listed

Reach = Callable[[Address, str | None], Awaitable[Endpoint]]


class Return(NamedTuple):
    seat_file: SeatFile
    endpoint: Endpoint


async def to_join(
    candidates: Iterable[SeatFile],
    address: Address | None,
    table: str | None,
    reach: Reach,
    questions: Questions,
) -> Return | None:
    """A game in which others wait comes first, then today's table, and then any other game."""
    waiting: tuple[Return, Prospect] | None = None
    # One at a time: two people who share a home folder may be coming back at the same moment.
    for seat_file in islice(candidates, old_seats.MOST_LOOKED_UP):
        if (place := await _place_to_look(seat_file, address, table)) is None:
            _pass_over(seat_file, questions)
            continue
        back = Return(seat_file, await reach(place, seat_file.notes.code))
        prospect = await old_seats.prospect(seat_file, back.endpoint)
        if prospect is Prospect.LIVE:
            if waiting:
                waiting[0].seat_file.close()
            return back
        if prospect in (Prospect.ENDED, Prospect.ENDED_WITHOUT_US):
            if news := await old_seats.settle(*back):
                questions.notice(news)
        elif waiting or prospect is Prospect.PAST:
            seat_file.close()
        else:
            waiting = back, prospect
    if waiting is None:
        return None
    back, prospect = waiting
    has_choice = await _has_todays_table(back, table, searches=address is None)
    if not has_choice and await _goes_back(back, prospect, questions):
        return back
    _pass_over(back.seat_file, questions)
    return None


async def _place_to_look(
    seat_file: SeatFile, given: Address | None, table: str | None
) -> Address | None:
    """None if a search finds only other tables, since a host that is gone is slow to time out."""
    last, own = old_seats.last_address(seat_file), seat_file.saved.table
    if given or own is None or (last and last.is_loopback):
        return given or last
    holders, hosts = await asyncio.gather(discovery.search(own), discovery.search())
    if holders:
        return holders[0].address
    others = [choice.address for choice in table_search.choices(hosts, table, to_sit=True)]
    return None if others and last not in others else last


async def whereabouts(seat_file: SeatFile) -> Address | None:
    """The host that has this seat's table now, or else the one that had it."""
    table, last = seat_file.saved.table, old_seats.last_address(seat_file)
    if table is None or (last and last.is_loopback):
        return last
    return next((found.address for found in await discovery.search(table)), last)


async def _has_todays_table(back: Return, table: str | None, *, searches: bool) -> bool:
    if searches:
        found = table_search.choices(await discovery.search(), table, to_sit=True)
        if any(choice.address != back.endpoint.address for choice in found):
            return True
    return await old_seats.has_other_lobby(back.endpoint, table, back.seat_file)


async def _goes_back(back: Return, prospect: Prospect, questions: Questions) -> bool:
    """For a game with nobody waiting in it, when there is no other table to sit at."""
    seat_file = back.seat_file
    is_there = prospect in (Prospect.DESERTED, Prospect.DROPPED)
    belongs = is_there or old_seats.was_at(seat_file, back.endpoint.address)
    if belongs and seat_files.is_recent(seat_file.path):
        return True
    if prospect is Prospect.DROPPED or not seat_file.saved.has_started:
        return False
    if questions.can_ask():
        return await _accepts_offer(seat_file, questions)
    return belongs and prospect is not Prospect.MISSING


async def offer_to_drop_password(back: Return, questions: Questions) -> None:
    """A guarded seat enters no host that lacks a password, unless its owner says so here."""
    seat_file, endpoint = back
    if not (seat_file.notes.guarded and questions.can_ask()) or seat_file.notes.code:
        return
    try:
        connection = await HostConnection.greet(endpoint.address)
    except ConnectionLost:
        return
    connection.close()
    if connection.salt is None and await questions.confirm(
        Message(
            "This table had a password, and the host at {address} has none.",
            address=endpoint.address,
        ),
        Message(
            "Type `yes` to play where anybody can watch, or press Enter to wait for a password."
        ),
    ):
        notes = seat_file.notes._replace(address=str(endpoint.address))
        seat_file.save_notes(notes.without_password())


async def to_host(candidates: Iterable[SeatFile], questions: Questions) -> SeatFile | None:
    """The latest game that can go on. A person is asked about one from another day."""
    for seat_file in candidates:
        is_recent = seat_files.is_recent(seat_file.path)
        if old_seats.is_over(seat_file.saved) or not (is_recent or seat_file.saved.has_started):
            seat_file.close()
        elif is_recent or not questions.can_ask() or await _accepts_offer(seat_file, questions):
            return seat_file
        else:
            seat_file.close()
            break
    return None


async def _accepts_offer(seat_file: SeatFile, questions: Questions) -> bool:
    game = unfinished.describe(seat_file)
    return await questions.confirm(
        Message(
            "You have an unfinished game of {when} with {others}.",
            when=game.when,
            others=listed(game.others),
        ),
        Message(
            "Type `yes` to go on with it, or press Enter for a new table. It is kept either way."
        ),
    )


def _pass_over(seat_file: SeatFile, questions: Questions) -> None:
    seat_file.close()
    if seat_file.saved.has_started:
        game = unfinished.describe(seat_file)
        questions.notice(
            Message(
                "Your unfinished game of {when} with {others} is kept. "
                "`carats seats` shows how to go on with it, or give it up.",
                when=game.when,
                others=listed(game.others),
            )
        )
