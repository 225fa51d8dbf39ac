"""A Python bot is ordinary Python, wherever its file is and whatever that is called."""

from contextlib import closing
from random import Random

import pytest

from carats import CaratsError
from carats.client.bots.loader import load
from tests.game.strategies.games import first_view
from tests.support import marks

BOT = """from __future__ import annotations
import argparse, multiprocessing, pickle, random, statistics
from dataclasses import dataclass
from pathlib import Path
{imports}

argparse.ArgumentParser().parse_args()

@dataclass
class Plan:
    index: int

def think(plan):
    return Plan(plan.index + util.STEP + int(statistics.mean([random.randrange(1)])))

class Mine:
    def choose(self, view):
        assert Path(__file__).name == {name!r}
        plan = think(pickle.loads(pickle.dumps(Plan(0))))
        if {start!r}:
            with multiprocessing.get_context({start!r}).Pool(1) as pool:
                plan = pool.apply_async(think, [Plan(0)]).get(20)
        return view.legal_moves[plan.index]
"""


def write(folder, files):
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source)


@pytest.mark.parametrize(
    ("file", "imports", "others", "start"),
    [
        ("bot.py", "import util", "util.py", "spawn"),
        pytest.param(
            "my-bot.v2.py", "import util", "util.py", "forkserver", marks=marks.needs_unix("fork")
        ),
        ("random.py", "import util", "util.py", "spawn"),
        ("statistics.py", "import util", "util.py", None),
        ("carats.py", "import util", "util.py", None),
        ("bot.py", "import cmd as util", "cmd.py", None),
        ("pack/bot.py", "from . import util", "pack/__init__.py pack/util.py", "spawn"),
        ("pack/bot.py", "from . import statistics as util", "pack/statistics.py", None),
        ("pack/bot.py", "from pack import util", "pack/__init__.py pack/util.py", None),
        ("pack/bot.py", "import util", "pack/__init__.py pack/util.py", None),
        ("pack/__init__.py", "from . import util", "pack/util.py", None),
        ("no init/bot.py", "from . import util", "no init/util.py", None),
        ("a/b/bot.py", "from .. import util", "a/__init__.py a/b/__init__.py a/util.py", None),
        ("code/random.py", "from . import util", "code/__init__.py code/util.py", "spawn"),
    ],
)
def test_ordinary_python_runs(tmp_path, file, imports, others, start):
    write(tmp_path, {f"{other.strip()}.py": "STEP = 1" for other in others.split(".py")[:-1]})
    write(tmp_path, {file: BOT.format(imports=imports, name=file.split("/")[-1], start=start)})
    view = first_view()
    with closing(load(f"{tmp_path / file}:Mine", 60).start(Random(1), pytest.fail)) as bot:
        assert bot.choose(view) == view.legal_moves[1]


def test_a_package_that_imports_its_bot_runs_it_once(tmp_path, capfd):
    bot = "print('loaded')\nclass Mine:\n  def choose(self, view): pass"
    write(tmp_path, {"pack/__init__.py": "from .bot import Mine", "pack/bot.py": bot})
    load(f"{tmp_path}/pack/bot.py:Mine")
    assert capfd.readouterr().err.splitlines() == ["loaded"]


def test_a_pickle_that_names_the_module_as_release_1_did_opens(tmp_path, capfd):
    bot = (
        "import pickle\nclass Mine:\n  def choose(self, view): pass\n"
        r"print(pickle.loads(b'ccarats_bot\nMine\n.') is Mine)"
    )
    write(tmp_path, {"bot.py": bot})
    load(f"{tmp_path}/bot.py:Mine")
    assert capfd.readouterr().err.splitlines() == ["True"]


def test_an_error_elsewhere_in_the_package_is_located(tmp_path):
    write(tmp_path, {"a/util.py": "\n1 / 0", "a/b/bot.py": "from .. import util"})
    with pytest.raises(CaratsError, match=r"ZeroDivisionError at util\.py, line 2"):
        load(f"{tmp_path}/a/b/bot.py:Mine")
