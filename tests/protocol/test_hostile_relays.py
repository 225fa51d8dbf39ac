"""Whatever a relay does with the entries, it can stall a game but not change it."""

from random import Random

import pytest

from carats import Rules
from carats.protocol import audit
from carats.protocol.table.referee import Referee
from carats.protocol.wire import entries, frames
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed
from carats.rules import EXTENSIONS
from tests.support import cheats
from tests.support.table import Table, audit_bytes, log_bytes


@pytest.fixture(scope="module")
def game():
    return Table(4, Rules(EXTENSIONS, spare_cards=True), 1, "curious").run()


def heard(game, delivered):
    referee = Referee(game.opening.id)
    for entry in delivered:
        referee.take(entry)
    return referee


def assert_same_game(referee, game):
    assert referee.position.prev == game.watcher.position.prev
    assert referee.state == game.watcher.state
    assert audit.report(referee).verdict is audit.Verdict.FAIR


@pytest.mark.parametrize("seed", range(4))
def test_reordering_and_repeating_change_nothing(game, seed):
    twice = game.wire * 2
    assert_same_game(
        heard(game, Random(seed).sample(twice, len(twice)) if seed else twice[::-1]), game
    )


def test_a_byte_at_a_time_gives_the_same_game(game):
    stream = b"".join(frames.encode("entry", entry=entry.raw) for entry in game.wire)
    decoder = frames.Decoder()
    received = [frame for byte in stream for frame in decoder.feed(bytes([byte]))]
    assert_same_game(heard(game, [entries.parse(fields["entry"]) for _, fields in received]), game)


def test_dropping_an_entry_stalls_the_game_and_delaying_it_does_not(game):
    for lost in Random(1).sample([entry for entry in game.wire if entry.step], 6):
        referee = heard(game, [entry for entry in game.wire if entry is not lost])
        assert (referee.position.step, referee.fouls) == (lost.step, [])
        assert referee.awaited == [referee.seat_of(lost.author)]
        referee.take(lost)
        assert_same_game(referee, game)


def test_a_withheld_entry_leaves_a_hole_that_blames_nobody_and_another_copy_fills(game):
    withheld = next(entry for entry in game.wire if entry.kind == "reveal")
    own_log = log_bytes(entry for entry in game.wire if entry is not withheld)
    alone = audit_bytes(own_log)
    assert (alone.verdict, alone.absent, alone.evidence) == (audit.Verdict.DAMAGED, (), [])
    assert list(map(str, alone.damage)) == [f"an entry of step {withheld.step} is missing"]
    assert audit_bytes(own_log, log_bytes(game.wire)).verdict is audit.Verdict.FAIR


def test_entries_replayed_from_another_table_are_ignored(game):
    # The same keys and seeds, at a table that differs only in its rules.
    other = Table(4, Rules(), 1).run()
    assert other.seats[0].key == game.seats[0].key
    referee = heard(game, other.wire + game.wire)
    assert len(referee.entries) == len(game.wire)
    assert_same_game(referee, game)


def test_entries_invented_under_the_relays_own_key_are_ignored(game):
    relay = Signer(bytes(32))
    invented = [relay.sign(e.table, e.kind, e.payload, e.step, e.prev) for e in game.wire[1:]]
    assert_same_game(
        heard(
            game,
            [
                e
                for pair in zip(game.wire, [*invented, game.opening], strict=True)
                for e in pair[::-1]
            ],
        ),
        game,
    )


def test_an_entry_forged_in_a_players_name_is_refused(game):
    bid = next(entry for entry in game.wire if entry.kind == "bid")
    forger = Signer(bytes(32))
    forger.key = bid.author
    forged = forger.sign(bid.table, "bid", {"items": [9] * 7}, bid.step, bid.prev)
    with pytest.raises(Malformed, match="signature"):
        entries.parse(forged.raw)
    report = audit_bytes(log_bytes([*game.wire, forged])).to_json()
    assert (report["verdict"], report["culprits"]) == ("damaged", [])


def test_showing_seats_different_halves_of_a_double_signing_frames_nobody():
    class Split(Table):
        def _deliver(self, entry):
            self.wire.append(entry)
            cheat = self.seats[0]
            twins = [
                e
                for e in cheat.referee.entries.values()
                if e.kind == "commit" and e.author == cheat.key
            ]
            for number, seat in enumerate(self.seats):
                if entry not in twins or twins.index(entry) == number % 2:
                    seat.referee.take(entry)

    table = Split(4, seat_types={0: cheats.DoubleSigner}).run()
    honest = [seat.referee for seat in table.seats[1:]]
    assert len({referee.position.prev for referee in honest}) == 2
    logs = [log_bytes(referee.entries.values()) for referee in honest]
    assert [audit_bytes(log).verdict.value for log in logs] == ["unfinished"] * 3
    assert [culprit["name"] for culprit in audit_bytes(*logs).to_json()["culprits"]] == ["Ada"]


def test_two_tables_that_look_alike_have_different_codes():
    codes = {
        Table(seed=seed).run(lambda t: t.seats[0].view()).seats[0].referee.position.code
        for seed in range(3)
    }
    assert len(codes) == 3
