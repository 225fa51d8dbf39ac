"""The cells of an emulated terminal as an image. Needs Pillow, and the DejaVu fonts."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 10, 20  # Of a cell, in pixels.
_FONT_SIZE, _BASELINE = 16.6, 15
_DEFAULT_INK, _DEFAULT_PAPER = "#cccccc", "#000000"
_FINER = 4  # Borders are drawn this much larger and then reduced, which smooths their corners.
# Terminals draw these signs themselves, so that they fill their cells.
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
_LIGHT, _HEAVY = "╭╮╰╯─│", "┏┓┗┛━┃"
_BOX_SIDES = ((1, 1), (-1, 1), (1, -1), (-1, -1), (0, 1), (1, 0))  # Where the rest of the box is.


def image(cells, shades=256):
    """Draw a `pyte.Screen`. Fewer shades at the edges of letters make a smaller file."""
    drawn = Image.new("RGB", (cells.columns * WIDTH, cells.lines * HEIGHT))
    for y in range(cells.lines):
        for x in reversed(range(cells.columns)):  # A wide sign goes over the next cell's paper.
            cell, left, top = cells.buffer[y][x], x * WIDTH, y * HEIGHT
            ink, paper = _colour(cell.fg, _DEFAULT_INK), _colour(cell.bg, _DEFAULT_PAPER)
            if cell.reverse:
                ink, paper = paper, ink
            drawn.paste(paper, (left, top, left + WIDTH, top + HEIGHT))
            if cell.data.strip():
                drawn.paste(ink, (left, top), _stepped(cell.data, cell.bold, shades))
    return drawn


def _colour(name, default):
    if name == "default":
        return default
    return f"#{name}" if not name.strip("0123456789abcdef") else name.removeprefix("bright")


@cache
def _stepped(sign, is_bold, shades):
    step = 255 / (shades - 1)
    return _mask(sign, is_bold).point(lambda shade: round(round(shade / step) * step))


def _mask(sign, is_bold):
    if sign in _LIGHT + _HEAVY:
        return _border(sign)
    mask = Image.new("L", (2 * WIDTH, HEIGHT))
    if sign in _EIGHTHS:
        mask.paste(255, (0, HEIGHT - HEIGHT * _EIGHTHS.index(sign) // 8, WIDTH, HEIGHT))
    elif sign in _QUADRANTS:
        for bit in range(4):
            left, top = bit % 2 * WIDTH // 2, bit // 2 * HEIGHT // 2
            shade = 255 * (_QUADRANTS.index(sign) >> bit & 1)
            mask.paste(shade, (left, top, left + WIDTH // 2, top + HEIGHT // 2))
    else:
        font = ImageFont.truetype(f"DejaVuSansMono{'-Bold' * is_bold}.ttf", _FONT_SIZE)
        ImageDraw.Draw(mask).text((0, _BASELINE), sign, 255, font, anchor="ls")
    return mask


def _border(sign):
    """Draw the part of a large box that passes through the middle of the cell."""
    is_heavy, (width, height) = sign in _HEAVY, (WIDTH * _FINER, HEIGHT * _FINER)
    thickness, far = _FINER * (3 if is_heavy else 1), 4 * height
    sides = _BOX_SIDES[(_HEAVY if is_heavy else _LIGHT).index(sign)]

    def extent(middle, side):
        near = middle - _FINER * is_heavy
        return {1: (near, far), -1: (-far, near + thickness - 1), 0: (-far, far)}[side]

    (left, right), (top, bottom) = extent(width // 2, sides[0]), extent(height // 2, sides[1])
    mask = Image.new("L", (width, height))
    radius = 0 if is_heavy else width // 2
    ImageDraw.Draw(mask).rounded_rectangle((left, top, right, bottom), radius, None, 255, thickness)
    return mask.reduce(_FINER)
