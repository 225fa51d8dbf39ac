"""Turns of phrase that the reports share."""

from carats.client.typeset import listed
from carats.events import RoundBegan
from carats.narration import signed
from carats.protocol.audit import Report
from carats.rules import ROUNDS
from carats.state import Phase, State

_AFTER_TRADING = (Phase.GRIDS, Phase.SHOW, Phase.REDRAW, Phase.OVER)


def counted(number: int, thing: str, things: str | None = None) -> str:
    return f"{number} {thing if number == 1 else things or thing + 's'}"


def value(points: int | None) -> str:
    return "?" if points is None else signed(points)


def table_words(report: Report) -> str:
    """Which game this is: "main" (1f2e3d4c), with Ada, Bo and Cy."""
    referee = report.referee
    opening = referee.lobby.opening
    if not referee.table:
        return "an unknown table"
    words = f'table "{opening.name}"' if opening else "table"
    words += f" ({referee.table.hex()[:8]})"
    return f"{words}, with {listed(report.state.names)}" if report.state else words


def table_code(report: Report) -> str | None:
    position = report.referee.checked or report.referee.position
    return position.code if position else None


def moment(state: State) -> str:
    """Where a game stands, to follow a verb: "in the midday round, sale 6 (Bo selling)"."""
    if state.phase in _AFTER_TRADING:
        return "after the last sale"
    if not any(isinstance(event, RoundBegan) for event in state.history):
        return "in the deal"
    if state.phase is Phase.SPARE:
        return f"at the start of the {ROUNDS[state.round]} round"
    seller = state.names[state.turn.seller]
    return f"in the {ROUNDS[state.round]} round, sale {state.sale_number} ({seller} selling)"
