# Sourced by the other scripts: installs what is missing, and leaves the environment in .venv.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
missing=()

# Debian's package $1 is wanted unless the command after it succeeds.
want() {
  local package=$1
  shift
  "$@" > /dev/null 2>&1 || missing+=("$package")
}

want_program() { want "$1" command -v "$2"; }

want_library() {
  [ "$(uname)" = Linux ] || return 0
  libraries=${libraries:-$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p)}
  [[ $libraries == *"$2 "* ]] || missing+=("$1")
}

install_wanted() {
  [ ${#missing[@]} -gt 0 ] || return 0
  local as_root=(env DEBIAN_FRONTEND=noninteractive) packages=("${missing[@]}")
  missing=()
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  if command -v apt-get > /dev/null; then
    echo "Installing ${packages[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${packages[@]}" > /dev/null && return
  fi
  echo "Please install these (the names are Debian's): ${packages[*]}" >&2
}

want_for_playing() {
  want_program gcc cc
  if [ "$(uname)" = Linux ]; then
    want libc6-dev test -e /usr/include/stdio.h
    want fonts-dejavu-core test -d /usr/share/fonts/truetype
  fi
  want_library libasound2-dev libasound.so.2 # the library's own package has two names
  want_library libjack-jackd2-0 libjack.so.0 # or PortAudio would bring in the older JACK
  want_library libportaudio2 libportaudio.so.2
  want_library libgl1 libGL.so.1
  want_library libegl1 libEGL.so.1
  want_library libglib2.0-0 libglib-2.0.so.0
  want_library libdbus-1-3 libdbus-1.so.3
  want_library libfontconfig1 libfontconfig.so.1
  want_library libxkbcommon-x11-0 libxkbcommon-x11.so.0
  want_library libx11-xcb1 libX11-xcb.so.1
  for name in cursor:0 icccm:4 image:0 keysyms:1 randr:0 render-util:0 shape:0 sync:1 xfixes:0; do
    want_library "libxcb-${name/:/}" "libxcb-${name%:*}.so.${name#*:}"
  done
}

want_for_testing() {
  want_program jackd2 jackd
  want_program xvfb Xvfb
  want_program xdotool xdotool
  want_program nodejs node
  want_library liblilv-0-0 liblilv-0.so.0
  want_library libfluidsynth3 libfluidsynth.so.3
  [ "$(uname)" = Linux ] || return 0
  want lv2-dev test -e /usr/include/lv2/core/lv2.h
  want avldrums.lv2 test -d /usr/lib/lv2/avldrums.lv2
  want dragonfly-reverb-lv2 test -d /usr/lib/lv2/DragonflyHallReverb.lv2
  want timgm6mb-soundfont test -e /usr/share/sounds/sf2/TimGM6mb.sf2
}

# uv picks a supported Python, and builds again whenever ext/ has changed. Options go to `uv sync`.
make_environment() {
  local python=$root/.venv/bin/python
  PATH=$PATH:$root/.tools/bin
  if ! command -v uv > /dev/null; then
    want python3-venv python3 -c 'import ensurepip'
    install_wanted
    python3 -m venv "$root/.tools"
    "$root/.tools/bin/pip" install --quiet --disable-pip-version-check uv
  fi
  if [ ! -x "$root/.venv/bin/livedrum" ]; then
    echo "Building livedrum. The first time takes a few minutes." >&2
    uv venv --quiet --allow-existing --project "$root" "$root/.venv"
    want "$("$python" -c 'import sys; print("python%d.%d-dev" % sys.version_info[:2])')" \
      "$python" -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")'
    install_wanted
  fi
  UV_PROJECT_ENVIRONMENT=$root/.venv env -u VIRTUAL_ENV \
    uv sync --quiet --compile-bytecode --project "$root" "$@"
  PATH=$root/.venv/bin:$PATH
}
