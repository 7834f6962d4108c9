// Plays one song inside V8, as dollchan's player does. A song may replace any global, so whatever
// is needed later is taken before it runs.
(song, setInputs, setBeat) => {
  const { now } = Date, { isArray } = Array, { round } = Math, Fault = Error, describe = String;
  const names = Object.getOwnPropertyNames(Math);
  const values = [...names.map((name) => Math[name]), Math.floor, globalThis];
  const buffer = new ArrayBuffer(8 * song.room);
  const bytes = new Uint8Array(buffer), levels = new Float32Array(buffer);
  const { rate } = song, timed = song.mode === 'funcbeat';
  const floating = timed || song.mode === 'floatbeat', lift = song.mode === 'signed' ? 128 : 0;
  const clamp = (v) => (v > 1 ? 1 : v < -1 ? -1 : v);
  const toByte = floating ? (v) => round((clamp(v) + 1) * 127.5) : (v) => (v + lift) & 255;
  const toLevel = floating ? clamp : (v) => ((v + lift) & 255) / 127.5 - 1;
  let left = NaN, right = NaN, mistake = null, sounded = false;

  // A packed song unpacks and compiles itself for every sample. If it is one expression, once does.
  const unpacked = (text) => {
    const packing = /^\s*eval\((unescape\(escape`[^`\\$]*`\.replace\(\/u\(\.\.\)\/g,(["'`])\$1%\2\)\))\)\s*$/;
    try {
      const code = (0, eval)(packing.exec(text)[1]).replace(/[;\s]+$/, '');
      Function(`(${code}\n)`);
      return /^[\w(]/.test(code) && !/^(function|class|async)\b/.test(code) ? code : text;
    } catch {
      return text;
    }
  };

  for (const name of ['setTimeout', 'clearTimeout', '__timer_manager']) globalThis[name] = undefined;
  Error.stackTraceLimit = 0; // some songs throw on every sample
  setInputs(song.inputs);
  const source = timed ? [song.text] : ['t', `return 0,\n${unpacked(song.text)}\n;`];
  let play = Function(...names, 'int', 'window', ...source).bind(globalThis, ...values);
  if (timed && typeof (play = play()) !== 'function') {
    throw new TypeError('a funcbeat has to return a function');
  }
  try { timed ? play(0, rate) : play(0); } catch {}

  return Object.freeze({
    buffer,

    // Why no sample so far has had a value, if it is the song's mistake.
    mistake: () => (!sounded && mistake instanceof Fault ? describe(mistake) : ''),

    // Returns twice the frames done, plus 1 if any was a pair. It stops early to show signs of life.
    render(first, count, stride, floats, inputs, beatAtZero, beatsPerT) {
      const began = now(), out = floats ? levels : bytes, convert = floats ? toLevel : toByte;
      const rest = floats ? 0 : 128;
      let a = left === left ? convert(left) : rest, b = right === right ? convert(right) : rest;
      let lastLeft = left, lastRight = right, paired = 0, threw = 0, i = 0;
      setInputs(inputs);
      while (i < count) {
        const t = (first + i) * stride;
        setBeat(beatAtZero + t * beatsPerT);
        try {
          let x = timed ? play(t / rate, rate) : play(t), y;
          if (typeof x === 'object' && isArray(x)) {
            paired = 1; y = x[1]; x = +x[0]; y = +y;
          } else {
            y = x = +x;
          }
          if (x === x) a = convert(lastLeft = x);
          if (y === y) b = convert(lastRight = y);
        } catch (error) {
          mistake = error; threw++;
        }
        out[2 * i] = a; out[2 * i + 1] = b;
        if ((++i & 127) === 0 && now() - began > 250) break;
      }
      left = lastLeft; right = lastRight; sounded ||= threw < i;
      return 2 * i + paired;
    },
  });
}
