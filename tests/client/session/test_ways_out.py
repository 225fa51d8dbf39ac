"""Whatever becomes of a table, a person can leave it, and both fronts say how."""

import random
import re

import pytest

from carats import CaratsError
from carats.client.model import status
from carats.client.play.current_table import HOSTLESS_SECONDS
from carats.client.storage import folders
from carats.client.ui.plain.table import Plain
from carats.protocol.table.referee import Status
from carats.server.relay import Relay

NAMES = ("Ada", "Bo", "Cy", "Di", "Eve", "Flo")
WAYS_OUT = {"quit", "resign", "abandon", "drop", "keep", "host", "rematch"}


def named_in(text):
    return set(re.findall(r"`(\w+)`", text)) & WAYS_OUT


async def settle(people):
    """Wait until all have heard the same, and nothing more is on its way."""

    def agree():
        sessions = [person.session for person in people]
        keys = {session.signer.key for session in sessions if session.signer}
        return len({len(session.referee.entries) for session in sessions}) <= 1 and all(
            session.delivered and session.present == keys for session in sessions
        )

    if people:
        await people[0].until(agree)
    for person in people:
        await people[0].until(
            lambda p=person: p.snapshot.is_concluded or not p.referee.status.is_final
        )


@pytest.mark.slow
async def test_a_vote_that_lost_a_voter_can_be_walked_away_from(party):
    ada, bo, cy, di, eve, flo = await party.start(*NAMES)
    await flo.leave()
    for person in (ada, bo, cy, di):
        await settle([ada, bo, cy, di, eve])
        await person.type("drop", confirm=True)
    await eve.leave()
    await ada.see("Your vote cannot be settled without Eve. Wait, or `abandon`.")
    await ada.type("abandon", confirm=True)
    await ada.task
    assert not ada.session.has_seat_file
    await bo.until(lambda: ada.session.signer.key in bo.referee.lobby.gone)
    assert not bo.referee.fouls


@pytest.mark.slow
async def test_a_vote_that_lost_a_voter_is_not_seconded_but_widened(party):
    *others, eve, flo = await party.start(*NAMES)
    ada, bo = others[:2]
    await flo.leave()
    await settle([*others, eve])
    await ada.type("drop", confirm=True)
    await eve.leave()
    await bo.see("`drop` moves to go on without Eve and Flo")
    for person in (*others[1:], ada):
        await settle(others)
        await person.type("drop", confirm=True)
    await ada.until(lambda: ada.referee.polls[0].passed())
    assert [motion.drop for motion in ada.referee.polls[0].passed()] == [(4, 5)]


async def test_a_solo_game_ends_with_no_alarm(party):
    [ada] = await party.start("Ada", bots=2, solo=True)
    alarms = set()
    ada.controller.on_change.append(lambda: alarms.add(status.trouble(ada.snapshot)))
    ada.controller.table.feed.pace = 3600  # The bots keep their own, so only the cards are slow.
    while not ada.snapshot.in_suspense:
        await ada.until(lambda: ada.snapshot.deciding or ada.snapshot.in_suspense)
        if ada.snapshot.deciding:
            ada.interpreter.enter("auto")
    await ada.until(lambda: ada.session.present == {ada.session.signer.key})
    assert "Turning the cards" in ada.screen
    assert alarms | {status.trouble(ada.snapshot)} == {None}


@pytest.mark.slow
async def test_a_spectator_who_missed_rematches_comes_to_the_current_game(party):
    [ada] = await party.start("Ada", bots=2)
    early, late = [await party.watch(is_scripted=True) for _ in range(2)]
    for _ in range(2):
        await ada.play_on()
        await ada.type("rematch")
        await ada.see("Press Enter to start")
        await ada.type("start")
        await ada.until(lambda: ada.snapshot.deciding)
    await early.type("rematch")
    await early.until(lambda: early.referee.table == ada.referee.table)
    await ada.play_on()
    await late.type("rematch")  # No table has the name, so the rematches are followed one by one.
    await late.until(lambda: late.referee.table == ada.referee.table)
    for watcher in (early, late):
        await watcher.until(lambda watcher=watcher: watcher.snapshot.is_concluded)
        assert watcher.history.count("Verdict:") == 2


class Walk:
    """People who leave, come back, vote and play at random, while their host comes and goes."""

    def __init__(self, party, clock, seed, capsys):
        self.party, self.random, self.capsys = party, random.Random(seed), capsys
        self.clock, self.here, self.away = clock, [], []

    async def begin(self, count):
        self.here = [await self.party.sit(name) for name in NAMES[:count]]
        self.here.append(await self.party.watch())
        await self.check()
        opener, *guests, _ = self.here
        for guest in guests:
            await guest.type("ready")
        await self.check()
        guests[0].interpreter.enter("wait")  # The start overtakes this, and so the deal is held up.
        opener.interpreter.enter("start")
        await self.check()
        await self.leave(guests[1])
        await self.check()
        await self.come_back()
        await guests[0].type("ready")
        await opener.until(lambda: opener.snapshot.view)

    async def step(self):
        seated = [person for person in self.here if person.session.has_seat_file]
        choices = [(self.come_back, (), 2 * len(self.away)), (self.lose_host, (), 0.3)]
        for person in seated:
            words = {action.word for action in person.interpreter.actions}
            choices.append((self.leave, (person,), 0.6))
            weights = {"drop": 6, "keep": 0.5, "auto": 2, "resign": 0.1, "abandon": 0.1}
            choices += [(self.type, (person, w), weights[w]) for w in weights if w in words]
        [(act, arguments, _)] = self.random.choices(choices, [choice[2] for choice in choices])
        await act(*arguments)

    async def leave(self, person):
        await person.leave()
        self.here.remove(person)
        self.away.append(person.session.saved.ticket.name)

    async def come_back(self):
        name = self.away.pop(self.random.randrange(len(self.away)))
        self.here.append(await self.party.sit(name))

    async def type(self, person, word):
        if word == "drop" and word not in named_in(person.screen):
            word = self.random.choice(person.interpreter.completions("drop "))
        person.interpreter.enter(word)
        if person.interpreter.question:
            person.interpreter.enter("yes")
        if word == "abandon":
            await person.task
            self.here.remove(person)

    async def lose_host(self):
        party = self.party
        party.relay.close()
        for person in self.here:
            session = person.session
            await person.until(lambda session=session: not session.online)
            self.check_screens(person)
        await self.clock.advance(HOSTLESS_SECONDS)
        for person in self.here:
            self.check_screens(person)
        party.relay = Relay()
        await party.relay.listen("127.0.0.1", party.endpoint.address.port)
        for person in self.here:
            person.session.move_to(party.endpoint.address)  # Spares the pause.

    async def check(self):
        await settle(self.here)
        for person in self.here:
            self.check_screens(person)
            assert not person.referee.fouls

    def check_screens(self, person):
        interpreter = person.interpreter
        self.capsys.readouterr()
        plain = Plain(interpreter)
        plain._told = len(person.snapshot.notes)  # Only what it says of the present.
        plain.catch_up()
        asking = " ".join(span[1] for row in person.front.prompt.rows(80) for span in row)
        toolbar = {"quit"} if "^C leave" in person.rows()[-1] else set()
        usable = {action.word for action in interpreter.actions}
        for named in (named_in(self.capsys.readouterr().out), named_in(asking) | toolbar):
            assert named and named <= usable, person.screen
        if "drop" in named_in(asking):
            interpreter.enter("drop")
            assert str(interpreter.enter("no")) == "Nothing was done."
        if person.session.has_seat_file and person.referee.status is not Status.LOBBY:
            assert usable & {"resign", "abandon"}, person.screen

    async def end(self):
        """Everyone leaves for good, by the first way that is offered. None of them may refuse."""
        while self.away:
            await self.come_back()
        for person in list(self.here):
            await self.check()
            if person.session.has_seat_file:
                usable = {action.word for action in person.interpreter.actions}
                await self.type(person, "resign" if "resign" in usable else "abandon")
        await self.check()
        assert not list(folders.seats().glob("*.seat"))


@pytest.mark.parametrize(("seed", "count"), [(6, 6), (1, 5), (3, 3)])
@pytest.mark.slow
async def test_no_walk_of_leavings_votes_and_restarts_traps_a_person(
    party, clock, capsys, seed, count
):
    walk = Walk(party, clock, seed, capsys)
    await walk.begin(count)
    for _ in range(40):
        await walk.check()
        await walk.step()
    await walk.end()


async def test_a_guest_who_has_used_up_their_entries_can_still_quit(party):
    ada, bo = await party.sit("Ada"), await party.sit("Bo")
    ada.task.cancel()  # An opener who is there moves the lobby before this can happen.
    with pytest.raises(CaratsError, match="takes no more `ready` entries"):
        for word in ("ready", "wait") * 200:
            bo.interpreter.enter(word)
    await bo.leave()
    assert not bo.session.has_seat_file
