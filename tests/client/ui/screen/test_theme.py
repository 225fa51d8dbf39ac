"""Contrast, as WCAG 2 computes it, of the colours that a terminal is really sent."""

from itertools import product

import pytest
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import _256_colors

from carats.client.ui.screen import theme
from carats.items import COLOURS

TEXT = ("", "faint", "call", "chat", "lesson", "good", "bad", "warning", *map(str, COLOURS))
STYLES = [*map(" ".join, product(("", "panel", "felt"), TEXT)), "bar", "key", "chosen"]


def luminance(colour, depth):
    rgb = tuple(bytes.fromhex(colour))
    if depth is ColorDepth.DEPTH_8_BIT:
        rgb = _256_colors.colors[_256_colors[rgb]]
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (n / 255 for n in rgb)
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("depth", [ColorDepth.DEPTH_8_BIT, ColorDepth.DEPTH_24_BIT])
@pytest.mark.parametrize("name", theme.THEMES)
def test_all_text_has_a_contrast_of_four_and_a_half(name, depth):
    def contrast(style):
        drawn = theme.style(name, depth).get_attrs_for_style_str(theme.classes(f"page {style}"))
        dark, light = sorted(luminance(colour, depth) for colour in (drawn.color, drawn.bgcolor))
        return (light + 0.05) / (dark + 0.05)

    assert {style: contrast(style) for style in STYLES if contrast(style) < 4.5} == {}


@pytest.mark.parametrize("name", theme.THEMES)
def test_16_colours_keep_the_terminals_background_and_show_a_choice_without_colour(name):
    sheet = theme.style(name, ColorDepth.DEPTH_4_BIT)
    drawn = {
        style: sheet.get_attrs_for_style_str(theme.classes(f"page {style}")) for style in STYLES
    }
    assert not any(attributes.bgcolor for attributes in drawn.values())
    assert drawn["chosen"].reverse and drawn["bar"].reverse
