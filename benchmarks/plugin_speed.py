"""What hosting adds to an LV2 plugin's own time for a block of 128 frames.

python -m benchmarks.plugin_speed [PLUGIN]...

"bare" calls the same instance's run() from a C loop, and "lv2bench" is lilv's own tool, where it
can load the plugin. "hosted" is the engine's time with the plugin, less its time with none. All
play silence, as lv2bench does. The goal: at most 10% or 2 microseconds over bare.
"""

import ctypes
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from livedrum.plugins.choosing import find
from livedrum.plugins.settings import GUEST
from tests.plugins.shims import Stage

BLOCK, BLOCKS, LAPS = 128, 100, 150
PLUGINS = (
    *("Black Pearl Drumkit", "Black Pearl Drumkit Multi", "Dragonfly Hall Reverb", "MDA ePiano"),
    *("MDA Delay", "Calf Compressor", "Calf Reverb", "x42-eq - Parametric Equalizer Stereo"),
    *("Simple amplifier", "Plate reverb", "LSP Compressor Stereo"),
)
BARE = """
#include <lv2/core/lv2.h>
#include <stddef.h>
struct Instance { const LV2_Descriptor *descriptor; LV2_Handle handle; };
void bare(struct Instance *it, int blocks, int frames, size_t (*replies)[2], int count) {
    while (blocks--) {
        for (int n = 0; n < count; n++) *(uint32_t *)replies[n][0] = replies[n][1] - 8;
        it->descriptor->run(it->handle, frames);
    }
}
"""


def engine_lap(rig):
    fill, (left, right) = rig.engine.fill_holding_gil, np.empty((2, BLOCK), np.float32)
    began = time.perf_counter()
    for _ in range(BLOCKS):
        fill(left, right)
    return (time.perf_counter() - began) / BLOCKS * 1e6


def bare_lap(bare, plugin):
    replies = plugin._buffers.replies
    began = time.perf_counter()
    for _, _, address in plugin._copies:
        table = ctypes.c_void_p(replies.ctypes.data)
        bare(ctypes.c_void_p(address), BLOCKS, BLOCK, table, len(replies))
    return (time.perf_counter() - began) / BLOCKS * 1e6


def lv2bench(uri, copies):
    if not shutil.which("lv2bench"):
        return "-"
    words = ["lv2bench", "-b", str(BLOCK), "-n", str(BLOCK * 2000), uri]
    runs = (subprocess.run(words, capture_output=True, text=True).stdout for _ in range(3))
    seconds = [float(found[1]) for said in runs if (found := re.match(r"([\d.]+) ", said))]
    return f"{min(seconds) / 2000 * 1e6 * copies:.2f}" if seconds else "-"


def main(names):
    with tempfile.TemporaryDirectory() as folder:
        words = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", Path(folder, "bare.so")]
        subprocess.run(words, input=BARE, text=True, check=True)
        bare = ctypes.CDLL(str(words[-1])).bare
    print(f"{'microseconds':38}{'lv2bench':>9}{'bare':>9}{'hosted':>9}{'added':>9}")
    for name in names:
        listing, empty, rig = find(None, name).listing, Stage(sounds=False), Stage(sounds=False)
        slot = rig.host(**{listing.kind: listing.source})
        plugin = rig.play(4 * 48000, keep_sound=False).rack.plugins[slot, GUEST]
        laps = [(engine_lap(empty), engine_lap(rig), bare_lap(bare, plugin)) for _ in range(LAPS)]
        without, within, own = np.array(laps).T
        added, peer = (
            np.median(within - without - own),
            lv2bench(listing.source, len(plugin._copies)),
        )
        verdict = "" if added <= max(2, np.median(own) / 10) else "  over the goal"
        times = (np.median(own), np.median(within - without), added)
        print(f"{listing.title:38}{peer:>9}", *(f"{t:8.2f}" for t in times), verdict)
        rig.rack.close()


if __name__ == "__main__":
    main(sys.argv[1:] or PLUGINS)
