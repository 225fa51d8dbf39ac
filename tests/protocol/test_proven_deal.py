"""Proofs at a table: whom the `keys` wait for, who is listed, and who is named."""

from functools import cache
from random import Random

import pytest

from carats import Rules
from carats.protocol import audit
from carats.protocol.crypto import curve, work
from carats.protocol.seat.seat import Seat
from carats.protocol.table import deal_proofs, features
from carats.protocol.table.deal_proofs import Progress
from carats.protocol.table.referee import Referee, Status
from carats.protocol.wire import limits
from carats.server.table import Table as RelayTable
from tests.support import cheats
from tests.support.table import NAMES, Table, audit_bytes, log_bytes

RULES = Rules(deck=Rules().deck[:9], spare_cards=True)  # Small decks are quick to prove.
MOVES_A_CARD = [
    "disguised duplicate in a shuffle",
    "mark in a shuffle",
    "disguised duplicate in a relock",
    "swap in a relock",
    "mark in a relock",
]


def table_with(cheat=Seat, seat=1, provers=None):
    return Table(3, RULES, seat_types={seat: cheat}, provers=provers or [seat])


@cache
def honest():
    return table_with(provers=range(3)).run()


def signed(wire, kind, author=None):
    return [e for e in wire if e.kind == kind and author in (None, e.author)]


def heard(entries):
    referee = Referee(entries[0].table)
    for entry in entries:
        referee.take(entry)
    return referee


def summary(report):
    found = report.to_json()
    names = [culprit["name"] for culprit in found["culprits"]]
    return found["verdict"], names, found["absent"], found["proven"]


def before_keys():
    """The honest deal with all its proofs, but Bo's, and no keys. Then Bo's two proofs."""
    table = honest()
    own = signed(table.wire, "proof", table.seats[1].key)
    later = ("verified", "disclose")
    return [e for e in table.wire if e.step < 8 and e.kind not in later and e not in own], own


def test_an_honest_deal_is_proven_before_any_keys():
    table = honest()
    kinds = [entry.kind for entry in table.wire]
    assert kinds[: kinds.index("keys")].count("proof") == kinds.count("proof") == 6
    assert summary(table.report()) == ("fair", [], [], ["Ada", "Bo", "Cy"])
    assert [seat.verified for seat in table.seats] == [{0, 1, 2}] * 3


def test_the_audit_does_not_depend_on_the_order_of_the_proofs():
    table = honest()
    mixed = Random(1).sample(table.wire, len(table.wire))
    for wire in (mixed, table.wire[::-1]):
        assert audit_bytes(log_bytes(wire)).to_json() == table.report().to_json()


def test_proofs_do_not_make_a_game_fair_without_its_seeds():
    wire = honest().wire
    assert summary(audit_bytes(log_bytes(wire[:-1])))[0] == "partial"


def test_six_seats_fit_the_share_of_a_crowded_host_with_room_to_spare():
    rules = Rules(spare_cards=True)
    table = Table(6, rules, provers=[0]).run(lambda t: len(signed(t.wire[-8:], "keys")) == 2)
    own = [e for e in table.wire if e.author == table.seats[0].key and not e.step]
    assert len(signed(own, "proof")) == 2
    once = sum(len(e.raw) for e in own if e.kind in ("open", "start"))
    assert once + 6 * (sum(len(e.raw) for e in own) - once) < 60 * limits.KIB


@pytest.mark.parametrize("seat", [0, 2], ids=["first seat", "last seat"])
@pytest.mark.parametrize("name", MOVES_A_CARD)
def test_a_seat_that_moves_a_card_is_stopped_before_any_keys(name, seat):
    table = table_with(cheats.GALLERY[name][0], seat).run()
    assert table.seats[seat].cheated and len(signed(table.wire, "proof")) == 2
    assert signed(table.wire, "keys") == []
    assert summary(table.report()) == ("unfinished", [], [NAMES[seat]], [])
    assert table.seats[1].referee.proofs.progress() == {seat: Progress.FAILED}


@pytest.mark.parametrize(
    "name", ["duplicate in a shuffle", "swap in a shuffle", "duplicate in a relock"]
)
def test_a_seat_that_moves_a_card_in_plain_sight_is_named_before_any_keys(name):
    table = table_with(cheats.GALLERY[name][0]).run()
    assert (signed(table.wire, "keys"), summary(table.report())[:2]) == ([], ("cheated", ["Bo"]))


def test_a_lock_that_is_not_the_seeds_moves_no_card_and_is_named_by_the_seed():
    table = table_with(cheats.GALLERY["stacked deck"][0]).run()
    assert summary(table.report()) == ("cheated", ["Bo"], [], ["Bo"])


@pytest.mark.parametrize(
    ("name", "progress"), [("one round wrong", Progress.FAILED), ("no proof", Progress.AWAITED)]
)
def test_those_who_wait_for_a_proof_may_leave_and_are_not_listed(name, progress):
    table = table_with(cheats.FALSE_PROVERS[name], provers=[0, 1]).run()
    assert table.seats[2].referee.proofs.progress() == {0: Progress.PROVEN, 1: progress}
    table.seats[0].sign("leave", {})
    assert summary(table.run().report()) == ("unfinished", [], ["Bo"], ["Ada"])
    assert table.watcher.status is Status.ABANDONED


def test_a_seat_posts_its_proofs_though_another_has_left_the_deal():
    class Deserter(cheats.WithholdsProofs):
        def sign(self, kind, payload, position=None):
            super().sign(kind, payload, position)
            if kind == "relock":
                super().sign("leave", {})

    class Slow(Seat):
        def jobs(self):
            return super().jobs() if self.referee.status is Status.ABANDONED else []

    table = Table(3, RULES, seat_types={0: Slow, 2: Deserter}, provers=[0, 2]).run()
    assert summary(table.report()) == ("unfinished", [], ["Cy"], ["Ada"])


def copies_of_other_proofs(own):
    """Each as it stands, and made to name Bo's own entries."""
    shuffle, relock = (entry.payload for entry in own)
    elsewhere = Table(3, RULES, seed=1, provers=[1]).run(lambda t: signed(t.wire[-1:], "keys"))
    for table, seat in ((honest(), 0), (elsewhere, 1)):
        first, second = (e.payload for e in signed(table.wire, "proof", table.seats[seat].key))
        yield from (first, second, relock | {"proof": second["proof"]})
        yield shuffle | {"proof": first["proof"]}
    yield from (shuffle | {"shuffle": relock["relock"]}, relock | {"proof": shuffle["proof"]})
    yield relock | {"follows": signed(honest().wire, "proof")[0].id}
    yield relock | {"follows": own[1].id}


def test_a_copied_or_malformed_proof_names_nobody_and_a_good_one_still_counts():
    wire, own = before_keys()
    bo = honest().seats[1]
    payloads = [*copies_of_other_proofs(own), None, {}, {"shuffle": 1}, bytes(20_000)]
    junk = [bo.signer.sign(bo.referee.table, "proof", payload) for payload in payloads]
    for good in ([], own[:1], own[1:]):
        report = audit.report(heard([*wire, *junk, *good]))
        assert summary(report) == ("unfinished", [], ["Bo"], ["Ada", "Cy"])
    for order in ([*junk, *own], [*own, *junk]):
        report = audit.report(heard([*wire, *order]))
        assert summary(report) == ("unfinished", [], ["Ada", "Bo", "Cy"], ["Ada", "Bo", "Cy"])
        assert report.referee.proofs.count == (6, 6 + len(junk))


def test_a_relock_proof_is_good_only_if_the_proof_that_it_follows_is():
    wire, (shuffle, relock) = before_keys()
    sign, table = honest().seats[1].signer.sign, shuffle.table
    wrong = shuffle.payload["proof"] | {"commitment": bytes(32)}
    bad = sign(table, "proof", shuffle.payload | {"proof": wrong})
    following = sign(table, "proof", relock.payload | {"follows": bad.id})
    assert audit.report(heard([*wire, shuffle, bad, following])).proven == ["Ada", "Cy"]


def test_the_quota_bounds_the_checks_that_a_seat_can_ask_for():
    wire, (shuffle, _) = before_keys()
    sign = honest().seats[1].signer.sign
    changed = (shuffle.payload["proof"] | {"commitment": bytes([n]) * 32} for n in range(100))
    flood = [sign(shuffle.table, "proof", shuffle.payload | {"proof": each}) for each in changed]
    referee = heard([*wire, *flood, *flood])
    assert len(referee.proofs.checks()) <= 4 + 29
    assert (referee.status, referee.proof_checks()) == (Status.VOID, [])


def test_a_proof_is_checked_once_in_a_process():
    wire = honest().wire
    deal_proofs.known_results.pop(signed(wire, "proof")[-1].id, None)
    for pieces_of_work in (1, 0):
        started = [job.start() for job in heard(wire).proofs.checks()]
        assert sum(next(each, None) is not None for each in started) == pieces_of_work
        work.run(heard(wire).proofs.checks())


def test_a_verdict_needs_no_proof_that_cannot_change_it():
    report = honest().report()
    assert (report.verdict.value, len(report.referee.proofs.checks())) == ("fair", 6)


def test_a_false_key_is_named_at_once_with_no_seed():
    table = table_with(cheats.withholding("disclose", cheats.GALLERY["false key"][0]))
    table.run(lambda t: signed(t.wire[-1:], "keys", t.seats[1].key))
    assert table.watcher.seeds == {}
    assert summary(table.report())[:2] == ("cheated", ["Bo"])
    assert "not the one that it proved" in str(table.report().referee.fouls[0].reason)


def without_proofs(wire):
    """What a released seat makes of a table: it ignores these kinds."""
    return heard([entry for entry in wire if entry.kind not in ("can", "proof", "verified")])


def test_seats_that_see_a_false_key_free_those_that_cannot():
    table = table_with(cheats.GALLERY["false key"][0]).run()
    for seat in (table.seats[0], table.seats[2]):
        own = [entry.kind for entry in table.wire if entry.author == seat.key]
        assert own[-2:] == ["leave", "disclose"]
    only_honest = [e for e in table.wire if e.author != table.seats[1].key or e.step < 9]
    assert without_proofs(only_honest).status.is_final


def last_spare_spoiled():
    def spoil(seat, payload, position):
        return position.state.round == 2 and {"key": curve.write_scalar(5)}

    class Loser(cheats.withholding("disclose", cheats.on("spare", spoil))):
        def _withdraw(self):
            return False

    return table_with(Loser).run()


def test_a_loser_who_spoils_the_last_spare_card_and_keeps_its_seed_is_named():
    table = last_spare_spoiled()
    assert sorted(table.watcher.seeds) == [0, 2] and len(signed(table.wire, "resign")) == 2
    assert without_proofs(table.wire).awaited == [1]
    proofs = signed(table.wire, "proof")
    late = [*(entry for entry in table.wire if entry not in proofs), *proofs[::-1]]
    for wire in (table.wire, late):
        assert summary(audit_bytes(log_bytes(wire)))[:2] == ("cheated", ["Bo"])


def test_a_key_that_misses_a_bad_proof_is_no_foul():
    table = honest()
    relock = signed(table.wire, "proof", table.seats[1].key)[1]
    (first, *rest), cards = relock.payload["proof"]
    payload = relock.payload | {"proof": [[[curve.BASE.x, *first[1:]], *rest], cards]}
    referee = heard([*table.wire, table.seats[1].signer.sign(relock.table, "proof", payload)])
    assert len(referee.decisive_checks()) == 2
    assert audit.report(referee).verdict.value == "fair"


def test_a_seat_whose_announcement_was_hidden_is_not_called_proven_when_it_comes_out():
    table = table_with(provers=[0, 1])
    bo = table.seats[1]
    [hidden] = signed(bo.outbox, "can")
    bo.outbox.remove(hidden)
    held_back = []
    deliver = table._deliver
    table._deliver = lambda e: (
        held_back.append(e) if (e.kind, e.author) == ("proof", bo.key) else deliver(e)
    )
    table.run(lambda t: t.watcher.position and t.watcher.position.dealt)
    for entry in (hidden, *held_back):
        deliver(entry)
    assert table.report().proven == ["Ada", "Bo"]
    resumed = Seat(table.secrets[0], heard(table.wire))
    assert table.seats[0].verified == resumed.verified == {0}


def test_a_seat_that_resumes_makes_the_same_proofs_again():
    wire, own = before_keys()
    seat = Seat(honest().secrets[1], heard(wire))
    while jobs := seat.jobs():
        work.run(jobs)
        seat.act()
    assert [entry.kind for entry in seat.outbox] == ["proof", "proof", "verified", "keys"]
    assert seat.outbox[:2] == own


@pytest.mark.parametrize(("provers", "refused"), [([0, 1], [2]), ([0, 1, 2], [])])
def test_a_seat_that_insists_confirms_only_where_all_announce_proofs(provers, refused):
    table = table_with(provers=provers)
    ada = table.seats[0]
    ada.insists_on_proofs = True
    table.run(lambda t: signed(t.wire[-1:], "shuffle"))
    assert ada.refused_seats == refused
    assert len(signed(table.wire, "confirm", ada.key)) == (not refused)


def test_features_add_up_and_unknown_ones_are_passed_over():
    table = Table()
    bo = table.seats[1]
    for listed in (["proofs", "telepathy", 7], [], "proofs"):
        bo.sign("can", {"features": listed})
    assert bo.referee.lobby.can(bo.key, features.PROOFS)
    assert bo.referee.lobby.features_of(bo.key) <= features.ALL


def test_a_crowded_host_takes_proofs_after_the_busiest_lobby():
    wire = honest().wire
    first_proof = wire.index(signed(wire, "proof")[0])
    sign = honest().seats[0].signer.sign
    filler = [sign(wire[0].id, "remove", bytes([n]) * 21_000) for n in range(3)]
    host = RelayTable(wire[0])
    for entry in (*wire[:first_proof], *filler):
        host.add(entry)
    assert all(host.add(entry, crowded=True) for entry in signed(wire, "proof"))
