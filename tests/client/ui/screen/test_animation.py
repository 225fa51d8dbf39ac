"""Sealed bids turn over, the gems cross, and the sale stays to be read, on a clock that we turn."""

from dataclasses import replace

import pytest

from carats import events
from carats.client.reports.analysis import Close
from tests.tools.pictures import tables
from tests.tools.pictures.display import opened

BACK = "░ ░ ░ ░ ░"


def after_a_sealed_swap(game):
    """With the next lot up already."""
    history = game.state.history
    offers = [event for event in history if isinstance(event, events.LotOffered)]
    match [e for e in history if isinstance(e, events.LotOffered | events.BidMade | Close)]:
        case [*_, events.Swapped(), events.LotOffered()]:
            return game.state.rules.deck[offers[-2].card].sealed
    return False


@pytest.fixture
async def display(clock):
    clock.stop()
    async with opened() as display:
        yield display


async def show_swap(display):
    now = tables.snapshot_of(tables.first(4, after_a_sealed_swap), pace=1)
    await display.show(front := tables.front(display.screen, now))
    await display.see("any key goes on")
    return front


async def later(display, clock, seconds):
    clock.jump(seconds)
    await display.show(display.screen.page)
    return display.text


async def test_the_bids_turn_then_the_gems_cross_then_the_next_lot_comes(display, clock):
    await show_swap(display)
    assert display.text.count(BACK) >= 2
    turned = await later(display, clock, 0.8)
    assert BACK not in turned and "✓ taken" in turned
    crossed = await later(display, clock, 0.8)
    assert "swaps with" in crossed and crossed != turned
    assert await later(display, clock, 1) == crossed
    assert "swaps with" not in await later(display, clock, 1)


async def test_any_key_skips_to_the_present_and_is_typed(display, clock):
    await show_swap(display)
    clock.jump(0.01)
    display.send("s")
    await display.see(" > s\n")
    assert "The lot" in display.text and "any key" not in display.text


async def test_no_move_is_asked_for_under_the_picture_of_another_sale(display, clock):
    game = tables.first(4, lambda game: after_a_sealed_swap(game) and 0 in game.actors)
    await display.show(tables.front(display.screen, tables.snapshot_of(game, pace=1)))
    assert "You are next" in display.text and "Your move" not in display.text
    shown = await later(display, clock, 4)
    assert "Your move" in shown and "swaps with" not in shown


async def test_without_animation_nothing_moves_but_the_sale_still_stays(display, clock):
    display.screen.animator.is_on = False
    await show_swap(display)
    first = display.text
    assert BACK not in first and first == await later(display, clock, 2)


async def test_a_final_card_turns_over_once_it_is_told(display, clock):
    game = tables.first(4, lambda game: game.is_over)
    now = tables.snapshot_of(game, is_ending=True, in_suspense=True, notes=())
    await display.show(tables.front(display.screen, replace(now, face_up=(0,))))
    assert "red" not in display.text
    shown = await later(display, clock, 1)
    assert "red -30" in shown and "blue" not in shown
