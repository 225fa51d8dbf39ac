"""Honest games through the real seats and referee, with and without leavers."""

import pytest

from carats import CaratsError, IllegalMove, Rules, SellToBank
from carats.events import Left
from carats.protocol.referee import Status
from carats.protocol.votes import KEEP
from tests.game.setups import COMBINATIONS
from tests.table import Table, audit_bytes, log_bytes

PEEKING = Rules(COMBINATIONS[-1], peek_fee=(0, 0, 0), spare_cards=True)


def at(call, owing=None):
    def reached(table):
        position = table.watcher.position
        there = position and position.dealt and position.call == call
        return there and (owing is None or owing in position.owing)

    return reached


def stalled(seats, away, call="move"):
    reached = at(call, away[0])
    tables = (Table(seats, PEEKING, seed, "curious").run(reached) for seed in range(9))
    table = next(filter(reached, tables))
    table.away = set(away)
    return table.run()


def vote(table, voters, drop):
    for seat in (table.seats[number] for number in voters):
        seat.vote(seat.motion_to_drop(drop))
    return table.run()


@pytest.mark.parametrize("number", range(16), ids=lambda number: "+".join(COMBINATIONS[number]))
def test_each_combination_ends_fair(number):
    # Each extension meets each table size in two of the sixteen games.
    seats = 3 + (number + number // 4) % 4
    table = Table(seats, Rules(COMBINATIONS[number]), number, "curious").run()
    report = table.report()
    assert report.verdict.value == "fair"
    assert all(seat.referee.state == report.state for seat in table.seats)
    assert report.state.valuations == tuple(seat.view().valuation for seat in table.seats)


def test_a_peek_shows_the_true_card_to_the_asker_alone():
    table = Table(4, PEEKING, strategy="curious").run(
        lambda t: t.watcher.state and t.watcher.state.peeks
    )
    [(asker, target)] = table.watcher.state.peeks
    peeked = [seat.view().peeked for seat in table.seats]
    assert peeked.pop(asker) == {target: table.seats[target].view().valuation}
    assert peeked == [{}] * 3


def test_a_seat_refuses_an_illegal_move_and_signs_nothing():
    table = Table().run(at("move"))
    for seat in table.seats:
        with pytest.raises(IllegalMove):
            seat.play(SellToBank())
        assert seat.outbox == []


@pytest.mark.parametrize(
    "call", ["move", "commit", "reveal", "answer", "toss", "spare", "show", "done"]
)
def test_a_resignation_at_any_step_leaves_a_fair_game(call):
    table = stalled(4, [1], call)
    valuation = table.seats[1].view().valuation
    table.seats[1].resign()
    report = table.run().report()
    assert (report.verdict.value, report.absent, report.result.ranks[1]) == ("fair", (), 4)
    assert Left(1, valuation) in report.state.history


def test_resigning_does_not_change_the_toss_that_it_interrupts():
    def tossed(resigns):
        table = Table(4, PEEKING, strategy="curious").run(at("toss"))
        step, bystander = table.watcher.position.step, (table.watcher.state.turn.seller + 1) % 4
        if resigns:
            table.seats[bystander].resign()
        return table.run(lambda t: t.watcher.position.step > step).watcher.state.turn.option

    assert tossed(resigns=True) == tossed(resigns=False) is not None


def test_a_game_that_everyone_resigns_ends_with_no_winner():
    table = Table().run(at("move"))
    for seat in table.seats:
        seat.resign()
    report = table.run().report()
    assert (report.verdict.value, report.result.winners) == ("fair", ())


@pytest.mark.parametrize(
    "call", ["move", "commit", "reveal", "answer", "toss", "spare", "show", "done"]
)
def test_a_drop_at_any_step_leaves_a_partial_game(call):
    table = stalled(4, [1], call)
    spares, valuation = table.watcher.state.spares, table.seats[1].view().valuation
    report = vote(table, [0, 2, 3], [1]).report()
    state = report.state
    assert (report.verdict.value, report.absent, report.referee.fouls) == ("partial", ("Bo",), [])
    assert state.spares == spares
    seen = call == "done" or any(target == 1 for _, target in state.peeks)
    assert state.redrawn == (set() if seen else {1})
    assert not seen or state.valuations[1] == valuation


def test_a_drop_needs_a_majority():
    table = stalled(4, [1, 2])
    with pytest.raises(CaratsError, match="only a majority"):
        vote(table, [0], [1, 2])
    assert vote(stalled(5, [1, 2]), [0, 3, 4], [1, 2]).report().absent == ("Bo", "Cy")


def test_a_seat_that_resigned_does_not_block_a_vote():
    table = stalled(4, [1])
    table.seats[2].resign()
    table.away.add(2)
    report = vote(table.run(), [0, 3], [1]).report()
    assert (report.verdict.value, report.absent, report.state.left) == ("partial", ("Bo",), {1, 2})


def test_a_voter_is_held_until_someone_declines():
    table = vote(stalled(4, [1]), [0], [1])
    assert table.seats[0].bound_by
    with pytest.raises(CaratsError, match="once the vote"):
        table.seats[0].resign()
    table.seats[2].vote(KEEP)
    assert not table.run().seats[0].bound_by
    assert vote(table, [0, 2, 3], [1]).report().absent == ("Bo",)


def test_a_seat_that_returns_before_the_vote_passes_plays_on():
    table = vote(stalled(4, [1]), [0, 2], [1])
    table.away.clear()
    assert table.run().report().verdict.value == "fair"


def test_ballots_made_up_after_the_game_are_ignored():
    table = Table().run()
    position = next(
        p for p in table.watcher.chain.positions if p.call == "move" and p.owing == (1,)
    )
    for number in (0, 2):
        ballot = {"round": 0, "drop": [1], "excused": []}
        table.post(
            table.seats[number].signer.sign(
                position.table, "ballot", ballot, position.step, position.prev
            )
        )
    assert table.run().report().verdict.value == "fair"


def test_a_seat_that_walks_out_of_the_deal_abandons_the_table_and_is_listed():
    table = Table().run(lambda t: t.watcher.position and t.watcher.position.call == "toss")
    table.away = {2}
    with pytest.raises(CaratsError, match="cannot vote"):
        vote(table.run(), [0], [2])
    table.seats[0].sign("leave", {})
    report = table.run().report()
    assert (table.watcher.status, report.verdict.value) == (Status.ABANDONED, "unfinished")
    assert report.absent == ("Cy",)


def test_a_log_that_stops_early_is_unfinished_and_one_with_a_hole_is_damaged():
    wire = Table().run().wire
    assert audit_bytes(log_bytes(wire[:40])).verdict.value == "unfinished"
    assert audit_bytes(log_bytes(wire[:-1])).verdict.value == "partial"
    for missing in (0, 1, 40):
        holed = audit_bytes(log_bytes(wire[:missing] + wire[missing + 1 :]))
        assert (holed.verdict.value, holed.absent) == ("damaged", ())
        assert "is missing" in holed.damage[0]
