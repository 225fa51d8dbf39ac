"""Sends every option of type `int`, `float` or `Path` through Carats's own readers."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from carats import numerals
from carats.client.storage import paths
from carats.errors import CaratsError
from carats.messages import word


def register(parser: argparse.ArgumentParser) -> None:
    for kind, read in ((int, numerals.whole), (float, number), (Path, paths.read)):
        parser.register("type", kind, as_argument_type(read))


def number(typed: str) -> float:
    """Too large for a float is infinite, which every option's own limit refuses."""
    exact = numerals.read(typed)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def as_argument_type(read: Callable[[str], object]) -> Callable[[str], object]:
    """So that argparse names the option in the error."""

    def convert(typed: str) -> object:
        try:
            return read(typed)
        except CaratsError as error:
            raise argparse.ArgumentTypeError(word(error)) from None

    return convert
