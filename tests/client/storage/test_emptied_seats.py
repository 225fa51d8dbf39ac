"""What Windows leaves of a seat file that another program held open."""

import os

from carats.client.storage import folders


def test_an_emptied_seat_file_is_no_game_and_goes_once_it_is_old(carats):
    nothing = carats("seats")
    folders.seats().mkdir(parents=True)
    (path := folders.seats() / "0123456789abcdef.seat").touch()
    assert (carats("seats"), path.exists()) == (nothing, True)
    os.utime(path, (0, 0))
    assert (carats("seats"), path.exists()) == (nothing, False)
