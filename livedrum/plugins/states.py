"""An LV2 plugin's state as Turtle text, which is how presets are written too."""

from livedrum._core import urids
from livedrum.plugins.lilv import World

SUBJECT = b"urn:livedrum:state"


def text_of(world: World, state: int | None) -> str:
    """Empty for a state with nothing but controls' values in it. Frees the state."""
    lilv, text = world.lilv, ""
    if state and lilv.state_get_num_properties(state):
        written = lilv.state_to_string(world.address, urids.MAP, urids.UNMAP, state, SUBJECT, None)
        text = world.taken(written).encode(errors="replace").decode()
    lilv.state_free(state)
    return text
