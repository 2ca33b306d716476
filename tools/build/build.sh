# Builds the products into build/.

# Presets are in CMakePresets.json; each has its own folder, build/PRESET.
cmake_configure() {
  use_toolchain
  [ -f "build/$1/build.ninja" ] && return
  if [ "$1" = wasm ]; then emcmake cmake --preset wasm; else cmake --preset "$1"; fi >/dev/null
}

# cmake_build PRESET [TARGET...]
cmake_build() {
  local preset=$1
  shift
  cmake_configure "$preset"
  ninja -C "build/$preset" -k 0 -j "${TRACEWELD_BUILD_JOBS:-$(getconf _NPROCESSORS_ONLN)}" "$@"
}

build() {
  local part
  [ $# -gt 0 ] || set -- wasm native
  for part in "$@"; do
    case $part in
      native | wasm) cmake_build "$part" ;;
      *) fail "nothing to build is called $part" ;;
    esac
  done
}
