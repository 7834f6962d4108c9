import pytest

from livedrum._core.messages import Role
from livedrum.host.names import matching, roles_of
from livedrum.host.protocol import Devices

THROUGH, KEYS, PADS = "Midi Through:Midi Through Port-0 14:0", "Keys:Keys MIDI 1 24:0", "Pads 1"


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("Keys:Keys MIDI 1 20:0", [KEYS]),
        ("Pads 0", [PADS]),
        (" keys ", [KEYS]),
        ("MIDI 2", []),
        ("Piano", []),
        ("drums", []),
    ],
)
def test_a_name_is_matched_without_its_changing_number_and_never_by_fallback(wanted, found):
    assert matching(wanted, [THROUGH, KEYS, PADS, "livedrum:drums 129:0"]) == found


def test_every_keyboard_is_heard_but_no_loop_back():
    names = [THROUGH, KEYS, PADS, "livedrum:drums 129:0", "Midi-Bridge:livedrum:(capture_0) drums"]
    assert roles_of(Devices(), names, names) == {KEYS: Role.EVERYTHING, PADS: Role.EVERYTHING}


def test_a_role_with_a_named_source_is_taken_from_it_alone():
    names = [THROUGH, KEYS, PADS]
    assert roles_of(Devices(control_from="pads", clock_from="through"), names, names) == {
        KEYS: Role.NOTES,
        PADS: Role.NOTES | Role.CONTROLS,
        THROUGH: Role.CLOCK,
    }
