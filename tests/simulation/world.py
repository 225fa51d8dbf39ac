"""Seats with disks and connections, relays with tables, and all that can happen to them."""

from collections import deque
from random import Random

from carats import CaratsError, Rules
from carats.protocol.seat.seat import Seat
from carats.protocol.table.referee import Referee, Status
from carats.protocol.table.votes import KEEP
from carats.protocol.wire import records
from carats.protocol.wire.errors import Refused
from carats.rules import EXTENSIONS
from carats.server.table import Table as RelayTable
from tests.support import cheats
from tests.support.table import NAMES, Curious, Table

CHEATS = [cheat for cheat, _ in cheats.GALLERY.values()] + [cheats.DoubleVoter] * 10


class Relay:
    def __init__(self, opening):
        self.table = RelayTable(opening)
        self.nodes = []
        self.entries = []
        self.post(opening)

    def post(self, entry):
        try:
            if not self.table.add(entry):
                return
        except Refused:
            return
        self.entries.append(entry)
        for node in self.nodes:
            node.inbox.append(entry)


class Node:
    """A client: it saves, then sends, as `carats.client.session.session` does."""

    def __init__(self, world, secrets, seat_type):
        self.world, self.secrets, self.seat_type = world, secrets, seat_type
        self.honest = seat_type is Seat
        self.disk = bytearray(records.header(records.SEAT))
        self.synced = len(self.disk)
        self.relay = self.seat = None
        self.inbox, self.unsent = [], deque()
        self.retired = False  # Its game is over and its keys are gone, but it still has its log.
        self.boot()

    def boot(self):
        contents = records.decode(bytes(self.disk), records.SEAT)
        assert not contents.damage, "a torn write was taken for corruption"
        del self.disk[contents.torn or len(self.disk) :]
        self.seat = self.seat_type(self.secrets, Referee(self.world.opening.id))
        for _, raw in contents.records:
            self.seat.referee.take(self.world.by_bytes[raw])
        self.saved = len(self.seat.referee.entries)

    def crash(self):
        """Whatever was not synced may be lost, from any byte on."""
        self.disconnect()
        self.world.check_referee(self.seat.referee)
        del self.disk[self.world.random.randint(self.synced, len(self.disk)) :]
        self.boot()

    def connect(self, relay):
        self.disconnect()
        self.relay = relay
        relay.nodes.append(self)
        self.inbox = list(relay.entries)
        held = {entry.id for entry in relay.entries}
        self.synced = len(self.disk)
        self.unsent = deque(e for e in self.seat.referee.entries.values() if e.id not in held)

    def disconnect(self):
        if self.relay:
            self.relay.nodes.remove(self)
        self.relay, self.inbox, self.unsent = None, [], deque()

    def hear(self):
        """Take some of what has come, in any order."""
        random = self.world.random
        for _ in range(random.randint(1, len(self.inbox))):
            index = random.randrange(len(self.inbox)) if random.random() < 0.2 else 0
            self.seat.referee.take(self.inbox.pop(index))
        self.do(lambda: None)

    def send(self):
        for _ in range(self.world.random.randint(1, len(self.unsent))):
            self.relay.post(self.unsent.popleft())

    def do(self, decision):
        seat, world = self.seat, self.world
        if not self.retired:
            decision()
            seat.act()
        fresh = list(seat.referee.entries.values())[self.saved :]
        self.saved += len(fresh)
        for entry in fresh:
            world.by_bytes[entry.raw] = entry
            self.disk += records.encode(entry.raw)
        if seat.outbox:
            if world.faulty and world.random.random() < world.rates["torn write"]:
                world.counts["torn write"] += 1
                self.crash()
                return
            self.synced = len(self.disk)
            self.unsent += seat.outbox
            if getattr(seat, "cheated", None):
                world.dishonest.add(seat.cheated)
            seat.outbox.clear()
        if seat.referee.status.is_final and not (seat.bound_by and not seat.referee.fouls):
            self.retire()

    def retire(self):
        referee = self.seat.referee
        if self.honest and referee.status is Status.FINISHED and not self.retired:
            self.world.endings.add(referee.state)
        self.retired, self.synced = True, len(self.disk)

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

        def tried():
            try:
                decision()
            except CaratsError as error:
                assert type(error) is CaratsError, error

        self.do(tried)


class World:
    FAULTS = ("crash", "loss", "partition", "host change", "resignation", "motion", "torn write")

    def __init__(self, seed, counts):
        self.random = random = Random(seed)
        self.counts = counts
        seats = random.choice((3, 3, 4, 4, 5, 5, 6))
        rules = Rules(
            tuple(name for name in EXTENSIONS if random.random() < 0.5),
            peek_fee=(0, 1, 1),
            spare_cards=random.random() < 0.3,
        )
        lobby = Table(seats, rules, seed)
        self.opening = lobby.opening
        first = [lobby.opening, *(entry for seat in lobby.seats for entry in seat.outbox)]
        self.by_bytes = {entry.raw: entry for entry in first}
        self.bot = Curious(random)
        self.rates = {fault: random.choice((0, 0.001, 0.004, 0.015)) for fault in self.FAULTS}
        self.rates["resignation"] /= 5
        # At a quarrelsome table people answer a motion with one of their own, and ballots cross.
        self.quarrelsome = random.random() < 0.3
        self.faulty = True
        self.endings, self.dishonest = set(), set()
        cheater = random.randrange(seats) if seed % 2 else None
        self.cheater = None if cheater is None else lobby.seats[cheater].key
        self.nodes = [
            Node(self, own, random.choice(CHEATS) if number == cheater else Seat)
            for number, own in enumerate(lobby.secrets)
        ]
        self.relays = [Relay(self.opening), Relay(self.opening)]
        for node in self.nodes:
            for entry in sorted(first, key=lambda entry: entry.kind == "start"):
                node.seat.referee.take(entry)
            node.connect(self.relays[0])
            node.do(lambda: None)

    def check_referee(self, referee):
        named = {foul.entry.author for foul in referee.fouls} - {self.cheater}
        assert not named, f"an honest seat is named: {referee.fouls}"

    def work(self):
        """One thing that some connected seat has to do; False if there is none."""
        for node in self.random.sample(self.nodes, len(self.nodes)):
            if node.relay is None:
                continue
            jobs = [node.hear] * bool(node.inbox) + [node.send] * bool(node.unsent)
            if not node.retired and (not jobs or self.random.random() < 0.3):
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
                rival.attempt(
                    lambda rival=rival: (
                        rival.relay and rival.seat.may_vote and self.move_to_drop(rival)
                    )
                )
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
        elif node.relay and node.seat.referee.position:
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
            for fault in self.FAULTS[:-1]:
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
            node.do(lambda: None)
        for _ in range(200_000):
            if not self.work():
                return
        raise AssertionError("the table never comes to rest")

    def describe(self):
        return [
            (NAMES[n], node.seat.referee.status.value, node.seat.referee.awaited)
            for n, node in enumerate(self.nodes)
        ]
