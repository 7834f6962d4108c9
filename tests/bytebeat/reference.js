// V8 as the reference and the speed peer. Reads songs as JSON lines {code, mode, rate, start,
// count} on standard input, and prints a JSON line for each.
//
//   reference.js bytes   {channels, bytes}: the 8-bit samples, interleaved, in base64
//   reference.js time    {ns}: nanoseconds a sample, warmed up, the faster of a player's call a
//                        sample and a loop with the formula written into it
//
// A song that fails gives {error}.
'use strict';
const fs = require('fs');
const v8 = require('v8');
const vm = require('vm');

// Later versions have the system's sine and power, which differ in the last bit.
if (parseInt(process.versions.v8) > 11) {
  v8.setFlagsFromString('--no-use-libm-trig-functions');
  v8.setFlagsFromString('--no-use-std-math-pow');
}

const FLOAT = 'Math.round(((v > 1 ? 1 : v < -1 ? -1 : v) + 1) * 127.5)';
const TO_BYTE = { bytebeat: 'v & 255', signed: '(v + 128) & 255', floatbeat: FLOAT, funcbeat: FLOAT };
const MATH = Object.getOwnPropertyNames(Math);

// Source of fill(out, start, count), which returns whether any sample was a pair.
function loop(song, setup, step) {
  return `(() => { ${setup};
    const $byte = (v, last) => (v !== v ? last : ${TO_BYTE[song.mode]});
    return ($out, $start, $count) => {
      let $left = 128, $right = 128, $stereo = false;
      for (let $i = 0; $i < $count; $i++) {
        let t = $start + $i, $v;
        try { ${step} } catch { $v = NaN; }
        if (typeof $v === 'object' && Array.isArray($v)) {
          $stereo = true; $left = $byte(+$v[0], $left); $right = $byte(+$v[1], $right);
        } else if (($v = +$v) === $v) { $left = $right = $byte($v); }
        $out[2 * $i] = $left; $out[2 * $i + 1] = $right;
      }
      return $stereo;
    }; })()`;
}

function asPlayer(song) {
  const whole = song.mode === 'funcbeat';
  const source = [...MATH, 'int', 'window', ...(whole ? [song.code] : ['t', `return 0,\n${song.code};`])];
  const values = `${MATH.map((name) => `Math.${name}`)}, Math.floor, globalThis`;
  const call = (t) => (whole ? `$f(${t} / ${song.rate}, ${song.rate})` : `$f(${t})`);
  const setup = `const $f = Function(...${JSON.stringify(source)}).bind(globalThis, ${values})${whole ? '()' : ''};
    try { ${call(0)}; } catch {}`;
  return loop(song, setup, `$v = ${call('t')};`);
}

function inlined(song) {
  const assigned = new Set(song.code.match(/[A-Za-z_]\w*(?=\s*=(?![=>]))/g));
  const locals = [...assigned].filter((name) => name !== 't').map((name) => `let ${name};`).join('');
  return loop(song, `const {${MATH}} = Math, int = Math.floor`, `${locals} $v = (0,\n${song.code}\n);`);
}

function run(fill, { start, count }, timed) {
  const context = vm.createContext(vm.constants?.DONT_CONTEXTIFY ?? {});
  context.$now = () => performance.now();
  const result = vm.runInContext(`((fill, now) => {
    Error.stackTraceLimit = 0;
    const out = new Uint8Array(2 * ${count}), stereo = fill(out, ${start}, ${count});
    let best = Infinity;
    for (let began = now(), lap = 0; ${timed} && (lap < 4 || now() - began < 100); lap++) {
      const before = now();
      fill(out, ${start}, ${count});
      best = Math.min(best, now() - before);
    }
    return { out, stereo, best };
  })(${fill}, $now)`, context, { timeout: 20000 });
  const bytes = Buffer.from(result.stereo ? result.out : result.out.filter((_, i) => i % 2 === 0));
  return { channels: result.stereo ? 2 : 1, bytes: bytes.toString('base64'), ns: (result.best / count) * 1e6 };
}

const COMMANDS = {
  bytes: (song) => run(asPlayer(song), song, false),
  time(song) {
    const player = run(asPlayer(song), song, true);
    try {
      const inline = run(inlined(song), song, true);
      if (inline.bytes === player.bytes) return { ns: Math.min(inline.ns, player.ns) };
    } catch {
      // Not every song is an expression that can be written into a loop.
    }
    return { ns: player.ns };
  },
};

for (const line of fs.readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
  let row;
  try {
    row = COMMANDS[process.argv[2]](JSON.parse(line));
  } catch (error) {
    row = { error: String(error) };
  }
  console.log(JSON.stringify(row));
}
