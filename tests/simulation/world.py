"""Seats with disks and connections, relays with tables, and all that can happen to them."""

from collections import deque
from math import inf
from random import Random

from carats import CaratsError
from carats.client.session import given_seats
from carats.client.session.core import SessionCore
from carats.client.storage import seat_files
from carats.client.storage.seat_files import SavedSeat, SessionStore, Ticket
from carats.protocol.crypto import work
from carats.protocol.seat import holder
from carats.protocol.seat.seat import Seat
from carats.protocol.table.referee import Referee, Status
from carats.protocol.table.steps import MOVE_KINDS
from carats.protocol.table.votes import KEEP
from carats.protocol.wire import records
from carats.protocol.wire.errors import Refused
from carats.server.table import Table as RelayTable
from carats.state import Phase
from tests.simulation import deals, promises
from tests.support import cheats
from tests.support.table import Curious

TICKET = Ticket("join", "Ada")
CHEATS = [cheat for cheat, _ in cheats.GALLERY.values()] + [cheats.DoubleVoter] * 10
CHEATS += [*cheats.FALSE_PROVERS.values()] * 2


class Crash(BaseException):
    """The power fails. No handler of the product runs."""


class Relay:
    """The product's table, which decides what a host takes, with queues for sockets."""

    def __init__(self, opening):
        self.table = RelayTable(opening)
        self.nodes = []
        self.entries = []
        self.post(opening, None)

    def shown_to(self, node):
        return self.entries

    def post(self, entry, sender):
        try:
            if not self.table.add(entry):
                return
        except Refused as error:
            sender.inbox.append(("refused", {"id": entry.id, "code": error.code}))
            return
        self.entries.append(entry)
        for node in self.nodes:
            node.inbox.append(("entry", {"entry": entry.raw}))


class Disk:
    """Stands for a seat file. What has not been synced may be lost, from any byte on."""

    path = "on the simulated disk"

    def __init__(self, world, saved):
        self.world, self.key = world, saved.key
        self.data = bytearray(seat_files.beginning(saved._replace(journal=[])))
        self.head = len(self.data)
        self.ends = {}  # Where the record of each entry ends, by id.
        self.discarded = False
        self._write(saved.journal)
        self.synced = len(self.data)

    def _write(self, added):
        for entry in added:
            self.data += records.encode(entry.raw)
            self.ends[entry.id] = len(self.data)

    def own(self, entries):
        return [entry for entry in entries if entry.author == self.key]

    def append(self, added, *, sync):
        self._write(added)
        if sync:
            self.world.may_crash("crash before the sync", self.own(added))
            self.synced = len(self.data)
            self.world.may_crash("crash before sending", self.own(added))

    def append_holding(self, holding):
        self.data += seat_files.holding_record(holding)

    def discard(self):
        """The keys are gone, and the entries stay, as they do in the log."""
        self.discarded, self.synced = True, len(self.data)

    def has_synced(self, entry):
        return self.ends.get(entry.id, inf) <= self.synced

    def lose_power(self):
        del self.data[self.world.random.randint(self.synced, len(self.data)) :]

    @property
    def saved(self):
        saved = seat_files.parse(bytes(self.data))  # Raises if a torn write looks like corruption.
        del self.data[saved.torn or len(self.data) :]
        self.ends = {key: end for key, end in self.ends.items() if end <= len(self.data)}
        return saved


class QueuedSession(SessionCore):
    """The product's session, which sends into a queue."""

    def __init__(self, node):
        self.node, self.seat_type = node, node.seat_type
        super().__init__(SessionStore(node.disk, None))
        self.takes_seats = node.honest

    def _sign_due_entries(self, holder):
        super()._sign_due_entries(holder)
        if self.node.honest:
            for entry in holder.seat.outbox:
                self.node.world.check_signed(self.node, entry)

    def _send(self, outgoing):
        node = self.node
        if node.honest and not node.retired:
            assert all(map(node.disk.has_synced, outgoing)), "sent before it was saved"
        if getattr(self.seat, "cheated", None):
            node.world.dishonest.add(self.seat.cheated)
        if outgoing:
            node.unsent += outgoing
            node.world.may_crash("crash after sending", node.disk.own(outgoing))

    def wake(self):
        pass


class Node:
    """One holder of a seat: a session, its disk, and both directions of its connection."""

    def __init__(self, world, saved, seat_type=None):
        self.world, self.seat_type = world, seat_type or world.honest_type
        self.is_choosing = ()  # The kinds of entry that its player is asking for just now.
        self.honest = seat_type is None
        self.disk = Disk(world, saved)
        self.relay = None
        self.inbox, self.unsent = deque(), deque()
        self.has_ended = False
        self.boot()
        self.key = saved.key

    @property
    def retired(self):
        return self.disk.discarded

    @property
    def seat(self):
        return self.session.seat

    @property
    def referee(self):
        return self.session.referee

    @property
    def may_act(self):
        return self.session.online and self.seat is not None

    def boot(self):
        self.session = QueuedSession(self)
        self.request = None  # For a bot. A crash makes the person forget it.
        self.watch_if_retired()

    def watch_if_retired(self):
        """With its keys gone a player signs nothing more, but can still refill a host."""
        if self.retired:
            if self.session.holder and self.session.holder.given and not self.has_ended:
                self.disconnect()  # A giver leaves for good, so the seat must do without it.
                self.world.nodes.remove(self)
            self.session.retire()
            self.session.seat = self.session.holder = None

    def crash(self):
        if self.unsent and self.world.random.random() < 0.5:
            self.send()  # It had already left the machine.
        self.disconnect()
        self.world.check_referee(self.referee)
        self.disk.lose_power()
        self.boot()

    def connect(self, relay):
        self.disconnect()
        self.relay = relay
        relay.nodes.append(self)
        self.session.entered(self.world.opening.id)
        self.inbox += [("entry", {"entry": entry.raw}) for entry in relay.shown_to(self)]
        self.inbox.append(("synced", {}))

    def disconnect(self):
        if self.relay:
            self.relay.nodes.remove(self)
        self.relay, self.inbox, self.unsent = None, deque(), deque()
        self.session.online = False

    def hear(self):
        """Take some of what has come, in any order."""
        random, batch = self.world.random, []
        for _ in range(random.randint(1, len(self.inbox))):
            index = random.randrange(len(self.inbox)) if random.random() < 0.2 else 0
            batch.append(self.inbox[index])
            del self.inbox[index]
        self.run(self.session.received, batch)

    def send(self):
        for _ in range(self.world.random.randint(1, len(self.unsent))):
            self.relay.post(self.unsent.popleft(), self)

    def do(self, decision, *kinds):
        """Carry out the player's choice, which may sign these kinds of entry, or any."""
        self.is_choosing = kinds or promises.CHOSEN
        try:
            self.run(self.session.do, lambda seat: decision())
        finally:
            self.is_choosing = ()

    def run(self, method, argument):
        try:
            method(argument)
        except Crash:
            self.crash()
        if self.honest and not self.has_ended and self.referee.status.is_final:
            self.note_ending()
        self.watch_if_retired()

    def note_ending(self):
        if not (self.seat and self.seat.bound_by and not self.referee.fouls):
            self.has_ended = True
            if self.referee.status is Status.FINISHED:
                self.world.endings.add(self.referee.state)

    def compute(self):
        """Make or check one proof. A crash loses all results, and any proof not yet signed."""
        work.run([self.world.random.choice(self.session.jobs())])
        self.run(lambda _: self.session.job_done(), None)

    def decide(self):
        seat = self.seat
        self.do(lambda: seat.play(self.world.bot.choose(seat.view())), *MOVE_KINDS, "commit")

    def answer_motion(self):
        if self.world.quarrelsome and self.world.faulty and self.world.random.random() < 0.5:
            self.move_to_drop()
            return
        _, motion = self.world.random.choice(self.seat.open_motions())
        self.vote(motion if self.world.random.random() < 0.85 else KEEP)

    def vote(self, motion):
        self.attempt(lambda: self.seat.vote(motion), "ballot")

    def resign(self):
        self.attempt(lambda: self.seat.resign(), "resign")

    def move_to_drop(self):
        self.attempt(lambda: self.seat.may_vote and self.world.move_to_drop(self), "ballot")

    def hand_over(self, to_bot):
        def ask():
            others = [s for s in self.referee.position.state.seats if s != self.seat.number]
            self.request = self.session.holder.ask(self.world.random.choice(others))

        self.attempt(ask if to_bot else lambda: self.give(None), "request", "handover")

    def give(self, consent):
        self.request = None
        self.session.holder.give(consent)
        self.world.counts["handovers to a bot" if consent else "handovers by code"] += 1
        self.world.counts["handovers in a sealed bid"] += self.is_in_sealed_bid
        self.world.counts["handovers in a vote"] += self.is_in_vote

    @property
    def is_in_sealed_bid(self):
        return self.referee.state is not None and self.referee.state.phase is Phase.SEALED_BIDS

    @property
    def is_in_vote(self):
        return any(poll.standing() and not poll.passed() for poll in self.referee.polls)

    def handover_jobs(self):
        """What the people, or the process, at this machine have to do about handovers."""
        own, jobs = self.session.holder, []
        if own is None or not self.session.online:
            return jobs
        if self.request and (consent := self.referee.handovers.consent_to(self.request)):
            jobs.append(lambda: self.attempt(lambda: self.give(consent), "handover"))
        for gift in own.opened_handovers():
            if gift.handover.id not in self.world.taken:
                jobs.append(lambda gift=gift: self.world.seat_taker(gift, self.referee, self.relay))
        given = own.given
        is_waiting = given and given.consent is None and given.id not in self.world.taken
        if is_waiting and self.session.delivered:
            jobs.append(self.pass_code_on)
        return jobs

    def pass_code_on(self):
        """The latecomer looks at the relay, which may keep some of the game from it for now."""
        seen, holds_back = Referee(self.referee.table), self.world.random.choice((0, 0, 0.05))
        for entry in self.relay.entries:
            if not entry.step or self.world.random.random() >= holds_back:
                seen.take(entry)
        if gift := holder.open_with_code(seen, self.session.holder.code):
            self.world.seat_taker(gift, seen, self.relay)
        else:
            assert self.world.cheats, "a seat code opens nothing"
            self.world.taken.add(self.session.holder.given.id)

    def attempt(self, decision, *kinds):
        """What a person might try at any time, and may be refused."""

        try:
            if self.may_act:
                self.do(decision, *kinds)
        except CaratsError as error:
            assert type(error) is CaratsError, error


class World:
    FAULTS = ("crash", "loss", "partition", "host change", "resignation", "motion", "handover")
    STORMS = (300, 1000, 3000)  # For how many ticks things go wrong.
    CRASH_POINTS = ("crash before the sync", "crash before sending", "crash after sending")

    honest_type, node_type = Seat, Node

    def __init__(self, seed, counts):
        self.random = random = Random(seed)
        self.counts = counts
        self.bot = Curious(random)
        self.rates = {fault: random.choice((0, 0.001, 0.004, 0.015)) for fault in self.FAULTS}
        self.rates["resignation"] /= 5
        self.rates["handover"] /= 3
        self.rates |= dict.fromkeys(self.CRASH_POINTS, random.choice((0, 0.0004, 0.0015, 0.005)))
        # At a quarrelsome table people answer a motion with one of their own, and ballots cross.
        self.quarrelsome = random.random() < 0.3
        self.faulty = True
        self.endings, self.dishonest = set(), set()
        self.taken = set()  # The handovers for which a taker has made a seat file.
        self.cheats = set()  # The keys of the cheat's seats.
        self.nodes = self.sit_down(seed)
        self.relays = self.open_relays()
        for node in self.nodes:
            node.connect(self.relays[0])

    def open_relays(self):
        return [Relay(self.opening), Relay(self.opening)]

    def sit_down(self, seed):
        """Return a node for each seat of a table that has just started. Odd seeds have a cheat."""
        number = self.random.randrange(len(deals.TABLES))
        secrets, self.opening = deals.deal(number)
        cheat = self.random.choice(secrets) if seed % 2 else None
        nodes = [
            self.first_holder(
                own, deals.started(number), self.random.choice(CHEATS) if own is cheat else None
            )
            for own in secrets
        ]
        self.cheats = {node.key for node in nodes if not node.honest}
        return nodes

    def first_holder(self, secrets, journal, seat_type=None):
        return Node(self, SavedSeat(TICKET, secrets, self.opening, journal), seat_type)

    def seat_taker(self, gift, referee, relay):
        self.taken.add(gift.handover.id)
        node = self.node_type(self, given_seats.saved_for(gift, referee, TICKET))
        self.nodes.append(node)
        if self.faulty and self.random.random() < 0.1:
            self.counts["crash while a taker's file is made"] += 1
            node.disk.synced = node.disk.head
            node.crash()
        node.connect(relay)

    def may_crash(self, point, latest):
        """`latest` has those of its own entries that the seat is saving or sending."""
        if self.faulty and self.random.random() < self.rates[point]:
            self.counts[point] += 1
            raise Crash

    def check_signed(self, node, entry):
        promises.check_is_no_gift(node, entry)

    def check_referee(self, referee):
        named = {foul.entry.author for foul in referee.fouls} - self.cheats
        assert not named, f"an honest seat is named: {referee.fouls}"

    def work(self):
        """One thing that some connected seat has to do; False if there is none."""
        for node in self.random.sample(self.nodes, len(self.nodes)):
            if node.relay is None:
                continue
            jobs = [node.hear] * bool(node.inbox) + [node.send] * bool(node.unsent)
            jobs += [node.compute] * bool(node.session.online and node.session.jobs())
            jobs += node.handover_jobs()
            if node.may_act and (not jobs or self.random.random() < 0.3):
                jobs += [node.decide] * node.seat.must_decide
                jobs += [node.answer_motion] * bool(node.seat.open_motions())
            if jobs:
                self.random.choice(jobs)()
                return True
        return False

    def misfortune(self, fault):
        random, node = self.random, self.random.choice(self.nodes)
        self.counts[fault] += 1
        if fault == "motion" and self.quarrelsome:
            for rival in random.sample(self.nodes, 2):
                rival.move_to_drop()
        if fault == "crash":
            node.crash()
        elif fault == "loss":
            node.disconnect()
        elif fault == "partition":
            for other in self.nodes:
                other.connect(random.choice(self.relays))
        elif fault == "host change":
            for other in list(self.relays[0].nodes):
                other.disconnect()
            self.relays[0] = Relay(self.opening)
        elif fault == "handover":
            if node.honest and node.referee.position:
                node.hand_over(to_bot=random.random() < 0.5)
        elif fault == "resignation":
            node.resign()
        else:
            node.move_to_drop()

    def move_to_drop(self, node):
        seat, keys = node.seat, node.referee.started.seating.keys
        here = {other.key for other in node.relay.nodes if other.seat or other.retired}
        missed = [number for number, key in enumerate(keys) if key not in here]
        anyone = self.random.sample(range(len(keys)), self.random.choice((1, 1, 2)))
        seat.vote(
            seat.motion_to_drop(self.random.choice((missed, missed, seat.referee.awaited, anyone)))
        )

    def storm(self, ticks):
        for _ in range(ticks):
            if all(node.retired for node in self.nodes):
                return
            for fault in self.FAULTS:
                if self.random.random() < self.rates[fault]:
                    self.misfortune(fault)
            if not self.work():
                # The table is stalled: people vote, or someone finds the way back.
                if self.rates["motion"] and self.random.random() < 0.4:
                    self.misfortune("motion")
                else:
                    self.random.choice(self.nodes).connect(self.relays[0])

    def heal(self):
        self.faulty = False
        for node in self.nodes:
            node.connect(self.relays[0])
        for _ in range(200_000):
            if not self.work() and not self.give_up_on_proofs():
                return
        raise AssertionError("the table never comes to rest")

    def give_up_on_proofs(self):
        """With all at rest, an honest seat leaves a deal that waits for a proof."""
        node = next(node for node in self.nodes if node.honest)
        referee = node.referee
        if referee.status is not Status.DEALING or referee.position.call != "keys":
            return False
        awaited = [referee.started.seating.keys[seat] for seat in referee.started.proofs.unproven]
        assert set(awaited) == self.cheats, "an honest seat's proofs never came to count"
        node.do(lambda: node.seat.sign("leave", {}), "leave")
        self.counts["stopped for want of a proof"] += 1
        return True

    def describe(self):
        return [
            (node.referee.name_of(node.key), node.referee.status.value, node.referee.awaited)
            for node in self.nodes
        ]
