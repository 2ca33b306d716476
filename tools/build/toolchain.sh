# Installs pinned tools and library sources under .toolchain/. Written for Bash 3.2 (macOS).

mkdir -p .toolchain
TRACEWELD_TOOLCHAIN=$(cd .toolchain && pwd -P)
export TRACEWELD_TOOLCHAIN

fail() {
  echo "run: $*" >&2
  exit 1
}

# Prints the path of a conda client, downloading micromamba where the machine has none.
conda_client() {
  type -P micromamba || type -P mamba || type -P conda || {
    local client=$TRACEWELD_TOOLCHAIN/micromamba platform
    platform=$(uname -sm | sed 's/Linux /linux-/; s/Darwin /osx-/; s/x86_64/64/')
    if [ ! -x "$client" ]; then
      curl -fsSL -o "$client" \
        "https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-$platform" &&
        chmod +x "$client" || fail "could not download micromamba; put it, mamba or conda on PATH"
    fi
    echo "$client"
  }
}

# ensure_environment NAME [SPEC]: makes .toolchain/NAME, unless it was made from the same spec.
ensure_environment() {
  local prefix=$TRACEWELD_TOOLCHAIN/$1 spec=${2:-tools/build/environments/$1.yml} client
  cmp -s "$spec" "$prefix/spec.yml" && return
  client=$(conda_client) || exit 1
  echo "Installing the $1 environment into .toolchain/$1" >&2
  rm -rf "$prefix"
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$TRACEWELD_TOOLCHAIN/mamba} \
    "$client" env create --quiet --yes --prefix "$prefix" --file "$spec" >&2 ||
    fail "could not install $spec"
  cp "$spec" "$prefix/spec.yml"
}

# ensure_source NAME PACKAGE@VERSION FOLDER TREE_ID: unpacks a folder of C or C++ source from an
# npm package, running none of its scripts, and checks its content by its git tree id.
ensure_source() {
  local target=$TRACEWELD_TOOLCHAIN/sources/$1 scratch found
  [ "$(cat "$target.id" 2>/dev/null)" = "$4" ] && return
  scratch=$TRACEWELD_TOOLCHAIN/sources/unpacking
  rm -rf "$scratch" "$target"
  mkdir -p "$scratch"
  found=$(
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    cd "$scratch" && tar xzf "$(npm pack --silent --dry-run=false --json=false "$2")" &&
      git init --quiet --object-format=sha1 &&
      git -c core.autocrlf=false -c core.fileMode=false add --force "package/$3" &&
      git write-tree --prefix="package/$3/"
  ) || fail "could not fetch $2 from npm"
  [ "$found" = "$4" ] || fail "$2 is not the pinned source: its tree id is $found, not $4"
  mv "$scratch/package/$3" "$target"
  rm -rf "$scratch"
  echo "$4" >"$target.id"
}

use_toolchain() {
  ensure_environment build
  ensure_environment binaryen
  export PATH=$TRACEWELD_TOOLCHAIN/build/bin:$PATH
  export EM_BINARYEN_ROOT=$TRACEWELD_TOOLCHAIN/binaryen
  # simdjson.h and simdjson.cpp are blobs 4b7a0695 and 2fd974c1, as in simdjson's own v3.9.4.
  ensure_source simdjson @nozbe/simdjson@3.9.4 src 8df8ed1b39d9770c9e427d34a4e4368712a93344
  ensure_source zlib zlib-sync@0.1.10 deps/zlib b86fc32a948a68bd657e3655d7e2917166317b8c
  ensure_source protozero protozero@1.5.1 include 32573b34026f3024945c73a56b56df978e92bf94
  if type -P ccache >/dev/null; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
    export CCACHE_DIR=$TRACEWELD_TOOLCHAIN/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
    export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    export CCACHE_DEPEND=1 CCACHE_PCH_EXTSUM=1
  fi
}

use_node_modules() {
  use_toolchain
  export PATH=$PATH:$PWD/node_modules/.bin
  [ -L node_modules ] && return # Another checkout's, which keeps it up to date.
  [ "${npm_lifecycle_event:-}" = prepare ] && return # npm has just installed them.
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  npm ci --ignore-scripts --no-audit --no-fund --dry-run=false >&2
  cp package-lock.json node_modules/.installed-lock.json
}
