"""Loads a SoundFont into FluidSynth."""

import ctypes
import os
from ctypes import c_char_p, c_double, c_int, c_void_p
from functools import cache
from typing import Any

import numpy as np

from livedrum._core.soundfont import FUNCTIONS, Synth
from livedrum.errors import LivedrumError
from livedrum.plugins.libraries import open_library
from livedrum.plugins.settings import Ticketed
from livedrum.plugins.soundfonts import SOUND

P = c_void_p
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "new_fluid_settings": (P,),
    "delete_fluid_settings": (None, P),
    "fluid_settings_setnum": (c_int, P, c_char_p, c_double),
    "fluid_settings_setint": (c_int, P, c_char_p, c_int),
    "fluid_set_log_function": (P, c_int, P, P),
    "new_fluid_synth": (P, P),
    "delete_fluid_synth": (None, P),
    "fluid_synth_sfload": (c_int, P, c_char_p, c_int),
} | {f"fluid_synth_{name}": (None,) for name in FUNCTIONS}  # only Cython calls these
SETTINGS = {b"synth.threadsafe-api": 0, b"synth.polyphony": 128}  # only one thread plays it
# Its effects run under OpenMP, which takes and frees memory in every block.
SETTINGS |= {b"synth.reverb.active": 0, b"synth.chorus.active": 0}
LOG_LEVELS = 5
RATES = range(8000, 96001)


@cache
def library() -> Any:
    missing = (
        "SoundFonts need the library FluidSynth: `apt install libfluidsynth3`, "
        "`dnf install fluidsynth-libs` or `brew install fluid-synth`"
    )
    fluid = open_library("fluidsynth", 3, "", SIGNATURES, missing)
    for level in range(LOG_LEVELS):
        fluid.fluid_set_log_function(level, None, None)  # it would print from inside a block
    return fluid


class SoundFont(Synth):
    def __init__(self, guest: Ticketed, rate: float) -> None:
        description, values = guest.description, guest.setting.values
        try:
            fluid = library()
        except LivedrumError as error:
            raise LivedrumError(f"cannot be played. {error}") from None
        if int(rate) not in RATES:
            raise LivedrumError(f"cannot be played at {rate:g} Hz: FluidSynth stops at 96000")
        controls = np.zeros(SOUND + 1, np.float32)
        for control in description.controls:
            controls[control.number] = control.nearest(values.get(control.key, control.default))
        super().__init__(rate, guest.ticket, False, controls)
        self._settings = fluid.new_fluid_settings()
        fluid.fluid_settings_setnum(self._settings, b"synth.sample-rate", rate)
        for name, value in SETTINGS.items():
            fluid.fluid_settings_setint(self._settings, name, value)
        self._synth = fluid.new_fluid_synth(self._settings)
        font = fluid.fluid_synth_sfload(self._synth, os.fsencode(description.listing.source), 1)
        if font < 0:
            self.close()
            raise LivedrumError("is damaged: FluidSynth cannot load it")
        functions = [ctypes.cast(getattr(fluid, f"fluid_synth_{f}"), P).value for f in FUNCTIONS]
        chosen = any(control.number == SOUND for control in description.controls)
        self.wire(self._synth, font, [f or 0 for f in functions], description.sounds * chosen)
        self.settle()

    def close(self) -> None:
        synth, self._synth = self._synth, None
        if synth:
            library().delete_fluid_synth(synth)
            library().delete_fluid_settings(self._settings)
