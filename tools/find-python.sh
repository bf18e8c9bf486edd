#!/bin/sh
# Link a Python 3.13 at $2, with $1 as uv. Bytecode for Lambda must come from the runtime's own version.
set -eu
uv=$1 link=$2
mkdir -p "$(dirname "$link")"
tools=$(cd "$(dirname "$link")" && pwd)

link_first() {
    for candidate in "$@"; do
        # A pyenv shim exists but fails when its version is not selected.
        if real=$("$candidate" -c 'import os, sys; print(os.path.realpath(sys.executable))' 2>/dev/null); then
            ln -sf "$real" "$link"
            exit 0
        fi
    done
}

link_first python3.13 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.13.*/bin/python3.13
if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge python=3.13 >&2 || true
    link_first "$tools/conda/bin/python3.13"
fi
"$uv" python install --quiet --no-bin --install-dir "$tools/pythons" 3.13 || true
link_first "$tools"/pythons/cpython-3.13*/bin/python3.13
echo "The build needs Python 3.13 and could not fetch it. Put python3.13 on PATH." >&2
exit 1
