"""The languages that Carats speaks, and their catalogues."""

import gettext
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import BinaryIO

from carats.client.system.console import preferred_languages
from carats.messages import ENGLISH, Language, unaccented

NAMES = {"en": "English", "fr": "Français", "pt_BR": "Português (Brasil)"}  # Each in its own words.
_ENGLISH_NAMES = {"french": "fr", "portuguese": "pt_BR"}
_FOLDER = Path(__file__).with_name("locale")


def catalogue_path(code: str, suffix: str) -> Path:
    return _FOLDER / code / "LC_MESSAGES" / f"carats{suffix}"


@cache
def load(code: str) -> Language:
    if code == ENGLISH.code:
        return ENGLISH
    with catalogue_path(code, ".mo").open("rb") as file:
        return read(code, file)


def read(code: str, compiled: BinaryIO) -> Language:
    catalogue = gettext.GNUTranslations(compiled)
    return Language(code, catalogue, vars(catalogue)["plural"])  # From its Plural-Forms.


def code_of(name: str) -> str | None:
    """Return the code of the language that `pt`, `pt_PT.UTF-8` or `português` names, if any."""
    wanted = _first_word(name)
    for code, own_name in NAMES.items():
        if wanted in (_first_word(code), _first_word(own_name)):
            return code
    return _ENGLISH_NAMES.get(wanted)


def first_of(names: Iterable[str]) -> Language:
    """Load the first of these languages that Carats speaks, or else English."""
    return load(next(filter(None, map(code_of, names)), ENGLISH.code))


def asked_for_by_environment() -> list[str]:
    """Return the languages that CARATS_LANGUAGE and the system ask for, best first."""
    return [os.environ.get("CARATS_LANGUAGE", ""), *preferred_languages()]


def _first_word(name: str) -> str:
    return re.split(r"[^a-z]", unaccented(name.strip()))[0]
