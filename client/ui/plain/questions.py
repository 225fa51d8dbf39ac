"""Questions that one line answers. The module is a `play.questions.Questions`."""

import sys

from carats.client.ui.input.vocabulary import WORDS
from carats.client.ui.plain import standard_input
from carats.messages import Text


def can_ask() -> bool:
    return standard_input.is_terminal()


def notice(news: Text) -> None:
    print(news, file=sys.stderr)


async def ask(*lines: Text) -> str | None:
    """None at the end of input."""
    print(*lines, sep="\n")
    answer = await standard_input.next_line()
    return None if answer is None else answer.strip()


async def confirm(*lines: Text, default: bool = False) -> bool:
    answer = (await ask(*lines) or "").lower()
    return answer not in WORDS.no if default else answer in WORDS.yes
