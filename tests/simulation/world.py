"""Seats with disks and connections, relays with tables, and all that can happen to them."""

from collections import deque
from math import inf
from random import Random

from carats import CaratsError, Rules
from carats.client.session import given_seats
from carats.client.session.core import SessionCore
from carats.client.storage import seat_files
from carats.client.storage.seat_files import Saved
from carats.client.storage.table_store import Store
from carats.client.storage.ticket import Ticket
from carats.protocol.crypto import work
from carats.protocol.seat import holder
from carats.protocol.seat.seat import Seat
from carats.protocol.table.referee import Referee, Status
from carats.protocol.table.votes import KEEP
from carats.protocol.wire import records
from carats.protocol.wire.errors import Refused
from carats.rules import EXTENSIONS
from carats.server.table import Table as RelayTable
from carats.state import Phase
from tests.support import cheats
from tests.support.table import Curious, Table

TICKET = Ticket("join", "Ada")
CHEATS = [cheat for cheat, _ in cheats.GALLERY.values()] + [cheats.DoubleVoter] * 10
CHEATS_AT_THE_DEAL = [
    *(cheat for cheat, reason in cheats.GALLERY.values() if "in the deal" in reason),
    *cheats.FALSE_PROVERS.values(),
]


def has_proofs(seed):
    """Proofs cost more than all the rest of a schedule, so two in ten have them."""
    return seed % 10 < 2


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
            self.world.parsed[entry.raw] = entry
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
        super().__init__(Store(node.disk, None))
        self.takes_seats = node.honest

    def _send(self, outgoing):
        node = self.node
        if node.honest and not node.retired:
            assert all(map(node.disk.has_synced, outgoing)), "sent before it was saved"
        if getattr(self.seat, "cheated", None):
            node.world.dishonest.add(self.seat.cheated)
        if outgoing:
            node.unsent += outgoing
            node.world.may_crash("crash after sending", node.disk.own(outgoing))

    def _notify(self, notice):
        pass


class Node:
    """One holder of a seat: a session, its disk, and both directions of its connection."""

    def __init__(self, world, saved, seat_type=Seat):
        self.world, self.seat_type = world, seat_type
        self.honest = seat_type is Seat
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

    def hand_over(self, to_bot):
        def ask():
            others = [s for s in self.referee.position.state.seats if s != self.seat.number]
            self.request = self.session.holder.ask(self.world.random.choice(others))

        self.attempt(ask if to_bot else lambda: self.give(None))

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
            jobs.append(lambda: self.attempt(lambda: self.give(consent)))
        for gift in own.gifts():
            if gift.handover.id not in self.world.taken:
                jobs.append(lambda gift=gift: self.world.seat_taker(gift, self.referee, self.relay))
        given = own.given
        is_waiting = given and given.consent is None and given.id not in self.world.taken
        if is_waiting and self.relay.table.has(given) and self.session.delivered:
            jobs.append(self.pass_code_on)
        return jobs

    def pass_code_on(self):
        """The latecomer looks at the relay, which may keep some of the game from it for now."""
        seen, holds_back = Referee(self.referee.table), self.world.random.choice((0, 0, 0.05))
        for entry in self.relay.entries:
            if not entry.step or self.world.random.random() >= holds_back:
                seen.take(entry)
        gift = holder.open_with_code(seen, self.session.holder.code)
        self.world.seat_taker(gift, seen, self.relay)

    def attempt(self, decision):
        """What a person might try at any time, and may be refused."""

        try:
            if self.may_act:
                self.do(decision)
        except CaratsError as error:
            assert type(error) is CaratsError, error


class World:
    FAULTS = ("crash", "loss", "partition", "host change", "resignation", "motion", "handover")
    STORMS = (300, 1000, 3000)  # For how many ticks things go wrong.
    CRASH_POINTS = ("crash before the sync", "crash before sending", "crash after sending")

    def __init__(self, seed, counts, parsed):
        """Each entry that a disk holds is put in `parsed`, by its bytes."""
        self.random = random = Random(seed)
        self.counts, self.parsed = counts, parsed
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
        self.cheater = None
        self.nodes = self.sit_down(seed)
        self.relays = [Relay(self.opening), Relay(self.opening)]
        for node in self.nodes:
            node.connect(self.relays[0])

    def sit_down(self, seed):
        random, counts = self.random, self.counts
        seats = random.choice((3, 3, 4, 4, 5, 5, 6))
        rules = Rules(
            tuple(name for name in EXTENSIONS if random.random() < 0.5),
            peek_fee=(0, 1, 1),
            spare_cards=random.random() < 0.3,
        )
        provers = random.sample(range(seats), random.randint(1, seats)) if has_proofs(seed) else ()
        counts["with proofs"] += bool(provers)
        lobby = Table(seats, rules, seed, provers=provers)
        self.opening = lobby.opening
        first = [lobby.opening, *(entry for seat in lobby.seats for entry in seat.outbox)]
        first.sort(key=lambda entry: entry.kind == "start")
        cheater = random.randrange(seats) if seed % 2 else None
        self.cheater = None if cheater is None else lobby.seats[cheater].key
        tricks = CHEATS_AT_THE_DEAL if cheater in provers and random.random() < 0.7 else CHEATS
        return [
            self.first_holder(own, first, random.choice(tricks) if number == cheater else Seat)
            for number, own in enumerate(lobby.secrets)
        ]

    def first_holder(self, secrets, journal, seat_type=Seat):
        return Node(self, Saved(TICKET, secrets, self.opening, journal), seat_type)

    def seat_taker(self, gift, referee, relay):
        self.taken.add(gift.handover.id)
        self.nodes.append(node := Node(self, given_seats.saved_for(gift, referee, TICKET)))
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
        elif fault == "handover":
            if node.honest and node.referee.position:
                node.hand_over(to_bot=random.random() < 0.5)
        elif node.may_act and node.referee.position:
            node.attempt(
                node.seat.resign if fault == "resignation" else lambda: self.move_to_drop(node)
            )

    def move_to_drop(self, node):
        seat, keys = node.seat, node.referee.seating.keys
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
        awaited = [referee.seating.keys[seat] for seat in referee.proofs.lacking]
        assert awaited == [self.cheater], "an honest seat's proofs never came to count"
        node.do(lambda: node.seat.sign("leave", {}))
        self.counts["stopped for want of a proof"] += 1
        return True

    def describe(self):
        return [
            (node.referee.name_of(node.key), node.referee.status.value, node.referee.awaited)
            for node in self.nodes
        ]
