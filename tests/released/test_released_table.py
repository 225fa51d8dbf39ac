"""A game that release 1 left unfinished, played on by today's commands."""

import json
from contextlib import ExitStack

from carats.client.cli import main
from tests.support import old_games
from tests.support.terminals import Launcher


def test_a_whole_table_stopped_in_mid_game_is_played_to_a_fair_end(tmp_path, capsys):
    with ExitStack() as cleanup:
        launch = Launcher(tmp_path, cleanup)
        old_games.restore(launch, "ada", "bo", "cy")
        ada = launch.piped("ada", f"{old_games.HOST} --port 0")
        address = old_games.address_of(ada)
        ada.see("cannot tell whether its table had a password")
        ada.see("You have your seat back")
        bo = launch.piped("bo", f"join {address} --name Bo --pace 0")
        cy = launch.piped("cy", f"bot {address} --name Cy --json")
        for person in (ada, bo):
            person.play_on()
        assert (bo.wait(), cy.wait(), ada.wait()) == (0, 0, 0)
    result = json.loads(cy.see("^{.*")[0])
    assert result["verdict"] == "fair"
    assert [player["name"] for player in result["players"]] == ["Ada", "Bo", "Cy", "Mona"]
    [log] = (tmp_path / "bo" / "logs").iterdir()
    assert main(["audit", str(log), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == result
    assert not list(tmp_path.glob("*/seat*/*"))
