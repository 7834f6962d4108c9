"""Plays songs that V8 renders ahead on a JACK server: how soon a key acts, and any gaps.

python -m benchmarks.bytebeat_live [SECONDS]
"""

import sys

import numpy as np
import psutil

from tests.probe import playing, record
from tests.rig import note
from tests.servers import RATE, running_jackd

# A tone that is louder while a key is down, after a loop that stands for a song's work.
SONG = "(()=>{{for(x=i=0;i<{};i++)x+=sin(i+t);return sin(t*PI/8)*(velocity?.4:.1)+x*1e-9}})()"


def main(seconds: float = 20) -> None:
    presses = range(2 * RATE, int(seconds * RATE) - RATE, RATE // 2 + 777)
    script = [message for frame in presses for message in note(frame, frames=RATE // 4)]
    options = ["--no-panel", "--no-keys", "--drummer", "none", "--mode", "floatbeat"]
    for loops in (1, 400):
        bank = [word for n in range(6) for word in ("--bytebeat", SONG.format(loops + n))]
        with running_jackd(), playing(*options, "--rate", RATE, *bank) as process:
            sound = record(seconds, script).sound["out"]
            family = psutil.Process(process.pid).children(recursive=True)
            workers = [each for each in family if "v8_worker" in each.cmdline()[-1]]
            megabytes = sum(each.memory_info().rss for each in workers) / 1e6
            load = max(sum(each.cpu_times()[:2]) for each in workers) / seconds
        peaks = np.ptp(sound[: len(sound) // 16 * 16].reshape(-1, 16), axis=1)
        quiet = np.median(peaks[RATE // 16 : 2 * RATE // 16])
        delays = [
            np.argmax(peaks[frame // 16 :] > 2 * quiet) * 16 / RATE * 1e3 for frame in presses
        ]
        gaps = (peaks[RATE // 16 :] < quiet / 2).mean()
        print(
            f"six songs, V8 at {load:.0%} of a core and {megabytes:.0f} MB: a key is heard after"
            f" {min(delays):.0f} to {max(delays):.0f} ms; {gaps:.3%} of the time is gaps"
        )


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
