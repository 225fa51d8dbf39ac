from collections import Counter

import pytest

from carats.client.session.core import SessionCore
from tests.simulation import handovers, schedule
from tests.simulation.world import World


@pytest.mark.slow
def test_forty_schedules_keep_the_promises_and_meet_every_fault():
    counts = Counter()
    for seed in range(40):
        print("seed", seed)
        schedule.run(seed, counts)
    assert counts.keys() >= {*World.FAULTS, *World.CRASH_POINTS, "fair", "partial", "cheated"}
    assert counts["with proofs"]


def test_a_handover_survives_a_crash_at_each_of_its_points_in_a_sealed_bid_and_in_a_vote():
    counts = Counter()
    for seed in range(len(handovers.PLANS)):
        print("seed", seed)
        handovers.run(seed, counts)
    assert counts.keys() >= set(map(str, handovers.PLANS))
    assert counts["handovers in a sealed bid"] and counts["handovers in a vote"] and counts["fair"]


@pytest.mark.parametrize("seed", [1486, 1619, 4739])
def test_a_handover_survives_a_crash_after_the_storm_or_after_the_last_possible_vote(seed):
    counts = Counter()
    handovers.run(seed, counts)
    assert counts[str(handovers.PLANS[seed % len(handovers.PLANS)])] == 1


def test_a_session_that_sends_before_it_saves_is_caught(monkeypatch):
    save_then_send = SessionCore._sign_save_send

    def send_first(session):
        session._send(session.seat.outbox)
        save_then_send(session)

    monkeypatch.setattr(SessionCore, "_sign_save_send", send_first)
    with pytest.raises(AssertionError, match="sent before it was saved"):
        schedule.run(0, Counter())


def test_a_seed_gives_the_same_schedule_again():
    first, second = Counter(), Counter()
    for counts in (first, second):
        for seed in (2, 4):
            schedule.run(seed, counts)
    assert first == second
