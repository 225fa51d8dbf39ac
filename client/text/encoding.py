"""Text for a terminal whose encoding may lack some of its signs."""

import unicodedata

from carats.client.text.typeset import cells

# All that the screens are drawn with, and its stand-ins. A gem becomes the letter that types it.
SIGNS = {
    "◆●▲■◇★": "RBGKWP",
    "╭╮╰╯─│┏┓┗┛━┃": "++++-|####=#",
    "▀▄█░▁▂▃▅▆▇": '",#:_.-=*%',
    "▘▝▖▗▌▐▞▚▛▜▙▟": "''..########",
    "·•…▸✓✗±←→↑↓↔": ".*~>+x~<>^v=",
}
_ASCII = str.maketrans("".join(SIGNS), "".join(SIGNS.values()))
_PUNCTUATION = {
    **dict(zip("«»“”—ºª°", '""""-oao', strict=True)),
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    "\N{MULTIPLICATION SIGN}": "x",
}


def legible(text: str, encoding: str) -> str:
    """The text in the same cells, with a stand-in for each sign that the encoding lacks."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    return "".join(
        char if char.encode(encoding, "ignore") else _stand_in(char)
        for char in text.translate(_ASCII)
    )


def _stand_in(char: str) -> str:
    """A Latin letter does without its accent."""
    letter = _PUNCTUATION.get(char) or unicodedata.normalize("NFD", char)[0]
    return letter if letter.isascii() else "?" * cells(char)
