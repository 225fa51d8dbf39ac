"""People at one table in this process: real visits and desks, over a real loopback relay."""

import asyncio
import time

from carats.client import home, seats
from carats.client.address import Address
from carats.client.link import Endpoint
from carats.client.seatfile import Ticket
from carats.client.session import Session
from carats.client.ui import lines
from carats.client.ui.composer import Composer
from carats.client.ui.desk import Desk
from carats.client.ui.frame import Frame
from carats.client.ui.venue import Venue
from carats.client.ui.visit import Habits, Visit
from carats.rules import Rules
from carats.server.relay import Relay
from tests.ui.terminals import PATIENCE


class Person:
    def __init__(self, session, habits):
        self.visit = Visit(session, Venue(pace=0, level="easy", patience=0), habits)
        self.desk = Desk(self.visit)
        self.frame, self.composer = Frame(self.desk), Composer(self.desk)
        self.task = asyncio.create_task(self.visit.run())

    def rows(self, width=80, height=24, typed=""):
        """The screen, but for its input line."""
        asking = self.composer.rows(typed, width, picking=False)
        toolbar = self.composer.toolbar(typed, width, self.frame.page)
        rows = [*self.frame.rows(width, height - len(asking) - 2), *asking, toolbar]
        return [lines.bare(row) for row in rows]

    @property
    def screen(self):
        return " ".join(" ".join(self.rows(100, 40)).split())

    @property
    def history(self):
        return "\n".join(note.text for note in self.visit.notes)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if self.task.done():
                self.task.result()
            assert time.monotonic() < deadline, "\n".join(self.rows())
            await asyncio.sleep(0.002)

    async def see(self, text):
        await self.until(lambda: text in self.screen)

    async def type(self, line, confirm=False):
        """Type an order as soon as it applies."""
        await self.until(lambda: self.desk.order_in(line)[0] in self.desk.orders)
        reply = self.desk.enter(line)
        assert bool(self.desk.question) == confirm
        return self.desk.enter("yes") if confirm else reply

    async def play_on(self, at_each_move=lambda: None):
        while True:
            await self.until(lambda: self.visit.deciding or self.visit.journal.concluded)
            if self.visit.journal.concluded:
                return
            at_each_move()
            self.desk.enter("auto")

    async def leave(self):
        self.visit.leave()
        await self.task


class Party:
    async def __aenter__(self):
        self.people = []
        self.relay = Relay()
        await self.relay.listen("127.0.0.1", 0)
        self.endpoint = Endpoint(Address(self.relay.host, self.relay.port))
        return self

    async def __aexit__(self, *error):
        for person in self.people:
            person.visit.leave()
        await asyncio.gather(*(person.task for person in self.people), return_exceptions=True)
        for person in self.people:
            await person.visit.venue.close(keep_bots=False)
        self.relay.close()

    async def sit(self, name, rules=None, **habits):
        ticket = Ticket("join", name, asked_name=name, log=str(home.new_log()))
        seat_file = seats.taken_back(ticket) or seats.new(ticket, rules or Rules(), None)
        return await self._welcome(Session(self.endpoint, seat_file), Habits(**habits))

    async def watch(self):
        return await self._welcome(Session(self.endpoint, log=home.new_log()), Habits())

    async def _welcome(self, session, habits):
        self.people.append(person := Person(session, habits))
        await person.until(lambda: session.delivered and person.visit.arrived.is_set())
        return person

    async def start(self, *names, bots=0, rules=None, **habits):
        """A dealt game. The first name opens the table."""
        opener, *others = people = [await self.sit(name, rules, **habits) for name in names]
        for person in others:
            await person.type("ready")
        for _ in range(bots):
            await opener.type("bot")
        lobby = opener.visit.referee.lobby
        await opener.until(
            lambda: sum(lobby.is_ready(g.key) for g in lobby.guests) == len(others) + bots
        )
        await opener.type("start")
        for person in people:
            await person.until(lambda person=person: person.visit.view)
        return people
