"""Text for a terminal whose encoding may lack some of its signs."""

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


def legible(text: str, encoding: str) -> str:
    """The text in the same cells, with a stand-in for each sign that the encoding lacks."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    return "".join(
        char if char.encode(encoding, "ignore") else "?" * cells(char)
        for char in text.translate(_ASCII)
    )
