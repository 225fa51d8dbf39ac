"""Both sides of the handshake, joined in memory."""

import pytest

from carats.protocol.table import lobby
from carats.protocol.wire import frames
from carats.protocol.wire.entries import Signer
from carats.protocol.wire.errors import Malformed, Refused
from carats.protocol.wire.handshake import GuestHandshake, HostHandshake, UnprovenHost, Wanted
from carats.rules import Rules

RELAY, SALT, KEY, OTHER_KEY = b"r" * 16, b"s" * 16, b"k" * 32, b"o" * 32
SIGNER = Signer(bytes(32))
OPENING = lobby.sign_opening(SIGNER, "main", Rules(), None, bytes(16))


def fields(data, kind):
    [(found, values)] = frames.Decoder().feed(data)
    assert found == kind
    return values


def greeted(salt=None):
    guest, host = GuestHandshake(), HostHandshake()
    welcome = host.welcome(fields(guest.hello(), "hello"), RELAY, salt)
    assert guest.read_welcome(fields(welcome, "welcome")) == (RELAY, salt)
    return guest, host


@pytest.mark.parametrize("key", [None, KEY])
@pytest.mark.parametrize("signer", [None, SIGNER])
@pytest.mark.parametrize("wanted", [Wanted(), Wanted(None, "main", OPENING), Wanted(OPENING.id)])
def test_each_side_learns_what_the_other_meant(wanted, signer, key):
    guest, host = greeted(key and SALT)
    enter = fields(guest.enter(wanted, signer, key), "enter")
    assert host.read_enter(enter, key) == (signer and signer.key, wanted)
    answer = fields(host.table(OPENING.id, OPENING), "table")
    assert guest.read_table(answer) == (OPENING.id, OPENING.raw)


@pytest.mark.parametrize("version", [2, None, "1"])
def test_both_sides_refuse_another_version(version):
    host = HostHandshake()
    with pytest.raises(Refused, match="this host speaks protocol 1"):
        host.welcome({"version": version}, RELAY, None)
    assert not host.welcomed
    with pytest.raises(Refused, match="this Carats speaks 1"):
        GuestHandshake().read_welcome({"version": version})


@pytest.mark.parametrize("name", ["relay", "nonce", "salt"])
def test_a_welcome_with_a_field_of_the_wrong_size_is_malformed(name):
    welcome = fields(HostHandshake().welcome({"version": 1}, RELAY, SALT), "welcome")
    with pytest.raises(Malformed):
        GuestHandshake().read_welcome(welcome | {name: b"short"})


def test_a_wrong_password_is_refused():
    guest, host = greeted(SALT)
    with pytest.raises(Refused, match="wrong password"):
        host.read_enter(fields(guest.enter(Wanted(), SIGNER, OTHER_KEY), "enter"), KEY)


@pytest.mark.parametrize(("key", "why"), [(None, "signature"), (KEY, "wrong password")])
def test_an_enter_is_good_for_one_connection_only(key, why):
    (guest, _), (_, other_host) = greeted(key and SALT), greeted(key and SALT)
    with pytest.raises((Malformed, Refused), match=why):
        other_host.read_enter(fields(guest.enter(Wanted(), SIGNER, key), "enter"), key)


def test_a_host_must_prove_the_password_too_and_cannot_echo_the_guest():
    guest, _ = greeted(SALT)
    enter = fields(guest.enter(Wanted(), None, KEY), "enter")
    for proof in (None, enter["password"]):
        with pytest.raises(UnprovenHost):
            guest.read_table({"table": OPENING.id, "password": proof})


def test_a_guest_takes_only_the_table_that_it_asked_for():
    guest, host = greeted()
    guest.enter(Wanted(OPENING.id), None, None)
    with pytest.raises(Malformed, match="another table"):
        guest.read_table(fields(host.table(bytes(32), None), "table"))
