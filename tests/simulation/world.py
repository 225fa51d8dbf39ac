"""Seats with disks and connections, relays with tables, and all that can happen to them."""

from collections import deque
from math import inf
from random import Random

from carats import CaratsError, Rules
from carats.client.session.core import SessionCore
from carats.client.storage.seat_files import Saved
from carats.client.storage.table_store import Store
from carats.client.storage.ticket import Ticket
from carats.protocol.crypto import work
from carats.protocol.seat.seat import Seat
from carats.protocol.table.referee import Status
from carats.protocol.table.votes import KEEP
from carats.protocol.wire import entries, records
from carats.protocol.wire.errors import Refused
from carats.rules import EXTENSIONS
from carats.server.table import Table as RelayTable
from tests.support import cheats
from tests.support.table import NAMES, Curious, Table

CHEATS = [cheat for cheat, _ in cheats.GALLERY.values()] + [cheats.DoubleVoter] * 10
CHEATS_AT_THE_DEAL = [
    *(cheat for cheat, reason in cheats.GALLERY.values() if "in the deal" in reason),
    *cheats.FALSE_PROVERS.values(),
]


class Crash(BaseException):
    """The power fails. No handler of the product runs."""


class Relay:
    """The product's table, which decides what a host takes, with queues for sockets."""

    def __init__(self, opening):
        self.table = RelayTable(opening)
        self.nodes = []
        self.entries = []
        self.post(opening, None)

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

    def __init__(self, world, secrets, journal):
        self.world, self.secrets = world, secrets
        self.data = bytearray(records.header(records.SEAT))
        self.ends = {}  # Where the record of each entry ends, by id.
        self.discarded = False
        self._write(journal)
        self.synced = len(self.data)

    def _write(self, added):
        for entry in added:
            self.world.parsed[entry.raw] = entry
            self.data += records.encode(entry.raw)
            self.ends[entry.id] = len(self.data)

    def append(self, added, *, sync):
        self._write(added)
        if sync:
            self.world.may_crash("crash before the sync")
            self.synced = len(self.data)
            self.world.may_crash("crash before sending")

    def discard(self):
        """The keys are gone, and the entries stay, as they do in the log."""
        self.discarded, self.synced = True, len(self.data)

    def has_synced(self, entry):
        return self.ends.get(entry.id, inf) <= self.synced

    def lose_power(self):
        del self.data[self.world.random.randint(self.synced, len(self.data)) :]

    @property
    def saved(self):
        contents = records.decode(bytes(self.data), records.SEAT)
        assert not contents.damage, "a torn write was taken for corruption"
        del self.data[contents.torn or len(self.data) :]
        self.ends = {key: end for key, end in self.ends.items() if end <= len(self.data)}
        journal = [entries.parse(raw) for _, raw in contents.records]
        return Saved(Ticket("join", "Ada"), self.secrets, self.world.opening, journal)


class QueuedSession(SessionCore):
    """The product's session, which sends into a queue."""

    def __init__(self, node):
        self.node, self.seat_type = node, node.seat_type
        super().__init__(Store(node.disk, None))

    def _send(self, outgoing):
        node = self.node
        if node.honest and not node.retired:
            assert all(map(node.disk.has_synced, outgoing)), "sent before it was saved"
        if getattr(self.seat, "cheated", None):
            node.world.dishonest.add(self.seat.cheated)
        if outgoing:
            node.unsent += outgoing
            node.world.may_crash("crash after sending")

    def _notify(self, notice):
        pass


class Node:
    """One player's machine: a session, its disk, and both directions of its connection."""

    def __init__(self, world, secrets, seat_type, journal):
        self.world, self.seat_type = world, seat_type
        self.honest = seat_type is Seat
        self.disk = Disk(world, secrets, journal)
        self.relay = None
        self.inbox, self.unsent = deque(), deque()
        self.has_ended = False
        self.boot()
        self.key = self.seat.key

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
        return self.session.online and not self.retired

    def boot(self):
        self.session = QueuedSession(self)
        self.watch_if_retired()

    def watch_if_retired(self):
        """With its keys gone a player signs nothing more, but can still refill a host."""
        if self.retired:
            self.session.retire()
            self.session.seat = None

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
        self.session.entered(relay.table.id)
        self.inbox += [("entry", {"entry": entry.raw}) for entry in relay.entries]
        self.inbox.append(("synced", {}))

    def disconnect(self):
        if self.relay:
            self.relay.nodes.remove(self)
        self.relay, self.inbox, self.unsent = None, deque(), deque()
        self.session.disconnected()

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

    def do(self, decision):
        self.run(self.session.do, lambda seat: decision())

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
        self.do(lambda: seat.play(self.world.bot.choose(seat.view())))

    def answer_motion(self):
        if self.world.quarrelsome and self.world.faulty and self.world.random.random() < 0.5:
            self.attempt(lambda: self.world.move_to_drop(self))
            return
        _, motion = self.world.random.choice(self.seat.open_motions())
        self.vote(motion if self.world.random.random() < 0.85 else KEEP)

    def vote(self, motion):
        self.attempt(lambda: self.seat.vote(motion))

    def attempt(self, decision):
        """What a person might try at any time, and may be refused."""

        try:
            if self.may_act:
                self.do(decision)
        except CaratsError as error:
            assert type(error) is CaratsError, error


class World:
    FAULTS = ("crash", "loss", "partition", "host change", "resignation", "motion")
    CRASH_POINTS = ("crash before the sync", "crash before sending", "crash after sending")

    def __init__(self, seed, counts, parsed):
        """Each entry that a disk holds is put in `parsed`, by its bytes."""
        self.random = random = Random(seed)
        self.counts = counts
        seats = random.choice((3, 3, 4, 4, 5, 5, 6))
        rules = Rules(
            tuple(name for name in EXTENSIONS if random.random() < 0.5),
            peek_fee=(0, 1, 1),
            spare_cards=random.random() < 0.3,
        )
        # Proofs cost more than all the rest of a schedule, so two in ten have them.
        provers = random.sample(range(seats), random.randint(1, seats)) if seed % 10 < 2 else ()
        counts["with proofs"] += bool(provers)
        lobby = Table(seats, rules, seed, provers=provers)
        self.opening = lobby.opening
        first = [lobby.opening, *(entry for seat in lobby.seats for entry in seat.outbox)]
        first.sort(key=lambda entry: entry.kind == "start")
        self.parsed = parsed
        self.bot = Curious(random)
        self.rates = {fault: random.choice((0, 0.001, 0.004, 0.015)) for fault in self.FAULTS}
        self.rates["resignation"] /= 5
        self.rates |= dict.fromkeys(self.CRASH_POINTS, random.choice((0, 0.0004, 0.0015, 0.005)))
        # At a quarrelsome table people answer a motion with one of their own, and ballots cross.
        self.quarrelsome = random.random() < 0.3
        self.faulty = True
        self.endings, self.dishonest = set(), set()
        cheater = random.randrange(seats) if seed % 2 else None
        self.cheater = None if cheater is None else lobby.seats[cheater].key
        tricks = CHEATS_AT_THE_DEAL if cheater in provers and random.random() < 0.7 else CHEATS
        self.nodes = [
            Node(self, own, random.choice(tricks) if number == cheater else Seat, first)
            for number, own in enumerate(lobby.secrets)
        ]
        self.relays = [Relay(self.opening), Relay(self.opening)]
        for node in self.nodes:
            node.connect(self.relays[0])

    def may_crash(self, point):
        if self.faulty and self.random.random() < self.rates[point]:
            self.counts[point] += 1
            raise Crash

    def check_referee(self, referee):
        named = {foul.entry.author for foul in referee.fouls} - {self.cheater}
        assert not named, f"an honest seat is named: {referee.fouls}"

    def work(self):
        """One thing that some connected seat has to do; False if there is none."""
        for node in self.random.sample(self.nodes, len(self.nodes)):
            if node.relay is None:
                continue
            jobs = [node.hear] * bool(node.inbox) + [node.send] * bool(node.unsent)
            jobs += [node.compute] * bool(node.session.online and node.session.jobs())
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
                rival.attempt(lambda rival=rival: rival.seat.may_vote and self.move_to_drop(rival))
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
        elif node.may_act and node.referee.position:
            node.attempt(
                node.seat.resign if fault == "resignation" else lambda: self.move_to_drop(node)
            )

    def move_to_drop(self, node):
        seat = node.seat
        missed = [n for n, other in enumerate(self.nodes) if other.relay is not node.relay]
        anyone = self.random.sample(range(len(self.nodes)), self.random.choice((1, 1, 2)))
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
        awaited = [referee.seating.keys[seat] for seat in referee.proofs.lacking]
        assert awaited == [self.cheater], "an honest seat's proofs never came to count"
        node.do(lambda: node.seat.sign("leave", {}))
        self.counts["stopped for want of a proof"] += 1
        return True

    def describe(self):
        return [
            (NAMES[n], node.referee.status.value, node.referee.awaited)
            for n, node in enumerate(self.nodes)
        ]
