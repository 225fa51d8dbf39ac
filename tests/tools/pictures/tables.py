"""Snapshots of seeded games, so that a page looks the same each time."""

from dataclasses import replace
from types import SimpleNamespace

from carats import Game, Rules, events, narration
from carats.client.model.debrief import par_remark
from carats.client.model.snapshot import (
    Guest,
    Invitation,
    Lobby,
    Note,
    Permissions,
    Proofs,
    Snapshot,
    Table,
    Vote,
)
from carats.client.reports.review import Estimate
from carats.client.ui.input.interpreter import Interpreter
from carats.client.ui.input.table_actions import GAME_ACTIONS, LOCAL_ACTIONS
from carats.client.ui.screen.table_front import TableFront
from carats.items import GEMS
from carats.messages import Message
from carats.protocol.table.referee import Status
from carats.rules import EXTENSIONS
from carats.strategies import make

NAMES = ("Ada", "Mona", "Otto", "Bo", "Ines", "Bruno")
EVERYTHING = Rules(extensions=EXTENSIONS)
_NOTHING = Permissions(**dict.fromkeys(Permissions._fields, False))


def steps(seats, rules=None, seed=2, strategy="steady"):
    """Yield one game between bots, before each of its moves and at its end."""
    game = Game(seats, seed, rules)
    bots = [make(strategy, seat) for seat in range(seats)]
    while game.actors:
        yield game
        seat = game.actors[-1]
        game.play(seat, bots[seat].choose(game.view(seat)))
    yield game


def first(seats, condition, rules=None):
    return next(game for game in steps(seats, rules) if condition(game))


def snapshot_of(game, seat=0, names=NAMES, **changes):
    """Return the snapshot that the seat would get, or a spectator if the seat is None."""
    state = game.state._replace(names=tuple(names[: len(game.state.names)]))
    view = None if seat is None else replace(game.view(seat), state=state)
    headings = events.RoundBegan | events.TurnBegan
    notes = (
        Note(narration.tell(state, event), "strong" if isinstance(event, headings) else "")
        for event in state.history
    )
    snapshot = Snapshot(
        table=Table(b"id", "main", state.rules, (len(state.names),), names[0]),
        stage=Status.PLAYING,
        lobby=None,
        company=state.names[1:2],
        is_online=True,
        is_host_overdue=False,
        is_moving=False,
        is_rematch_offered=False,
        moment=len(state.history),
        state=state,
        is_dealt=True,
        code="969608",
        needs_decision=True,
        awaited=game.actors,
        sealed=tuple(each for each in state.actors if each not in game.actors),
        connected=tuple(state.seats),
        away=(),
        bots=(),
        house_bots=(),
        vote=Vote(),
        proofs=Proofs(),
        owners=tuple("Ada" for _ in state.seats),
        is_spectator=seat is None,
        seat=seat,
        view=view,
        is_deciding=seat in game.actors,
        must_get_ready=False,
        starts_itself=False,
        may=_NOTHING._replace(say=seat is not None, resign=seat is not None),
        guesses=(),
        clock=None,
        deadline=None,
        rings_bell=False,
        is_solo=False,
        notes=tuple(notes),
        is_ending=False,
        in_suspense=False,
        outcome=None,
        log=None,
    )
    return replace(snapshot, **changes)


def lobby(count=4, **changes):
    guests = tuple(
        Guest(
            name.encode(),
            name,
            colour,
            seat == 0,
            seat > 1,
            seat == 0,
            True,
            seat != 1,
            "Ada" if seat > 1 else None,
        )
        for seat, (name, colour) in enumerate(zip(NAMES[:count], GEMS, strict=False))
    )
    invitation = Invitation(("carats join 192.168.1.20",), has_password=False)
    obstacle = Message("{name} is not ready", name="Mona")
    arrival = Message("{name} sits down.", name="Mona")
    return snapshot_of(
        Game(count, 0),
        table=Table(b"id", "main", EVERYTHING, (3, 4, 5, 6), NAMES[0]),
        stage=Status.LOBBY,
        lobby=Lobby(guests, guests[1:], True, True, obstacle, "normal", invitation),
        state=None,
        view=None,
        is_dealt=False,
        is_deciding=False,
        code=None,
        may=_NOTHING._replace(change_table=True, add_bot=count < 6, say=True),
        notes=(Note(arrival, "faint"), Note("<Mona> one moment", "chat")),
        **changes,
    )


def _with_par(debrief):
    """Add a fixed par, since working out a real one takes seconds."""
    par = [par_remark(Estimate(85, 20))] if debrief.review else []
    return debrief._replace(remarks=(*par, *debrief.remarks))


def front(screen, snapshot, typed="", page=None):
    """Return the page of a table that stands still. Set its `controls.snapshot` to move it on."""
    controls = SimpleNamespace(snapshot=snapshot, wake=lambda: None)
    shown = TableFront(
        screen,
        Interpreter(controls, LOCAL_ACTIONS if snapshot.occasion else GAME_ACTIONS),
        None,
        _with_par,
    )
    shown.controls = controls
    shown.line.pick(typed) if typed else None
    shown.turn_to(page) if page else None
    return shown
