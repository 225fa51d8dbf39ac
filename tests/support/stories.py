"""The story of a game that is played with no protocol, which is far quicker than making a log."""

from dataclasses import replace

from carats.client.reports.analysis import Story
from carats.items import VALUATIONS
from carats.protocol.audit import Report, Verdict
from carats.protocol.table.referee import Referee


def played_out(game, bots):
    """Have the bots play a new game to its end, and return its story."""
    views, waits = [game.view(seat) for seat in game.state.seats], []
    while game.actors:
        waits.append((len(waits), game.state))
        seat = game.actors[0]
        game.play(seat, bots[seat].choose(game.view(seat)))
    state = game.state
    report = Report(Verdict.FAIR, Referee(b""), state, game.result, (), ())
    hands = tuple(view.hand for view in views)
    return Story(report, state, state.valuations, hands, (), tuple(waits))


def with_other_secrets(story, seat, random):
    """The same game, had every card that this seat never saw been another."""
    seen = {seat, *(target for who, target in story.state.peeks if who == seat)}
    unseen = [card for card in VALUATIONS if card not in story.dealt]
    random.shuffle(unseen)
    dealt = tuple(card if n in seen else unseen.pop() for n, card in enumerate(story.dealt))
    hands = tuple(hand if n == seat else () for n, hand in enumerate(story.hands))
    return replace(story, dealt=dealt, hands=hands, state=story.state._replace(valuations=dealt))
