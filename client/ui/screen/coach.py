"""What the tutorial's coach says, between the table and the prompt."""

from carats.client.model.snapshot import Snapshot
from carats.client.text import lines
from carats.client.text.lines import Line

_WIDEST = 100  # Longer rows are hard to read.


def rows(snapshot: Snapshot, width: int) -> list[Line]:
    if (coaching := snapshot.coaching) is None:
        return []
    text = lines.wrap(lines.tinted(coaching.text, "lesson"), min(width, _WIDEST) - 2)
    panel = (lines.fit([("", " "), *row], width) for row in text)
    title = lines.fit(lines.inset(coaching.title, "call"), width)
    return [lines.styled(row, "panel") for row in (title, *panel)]
