# Sourced by the other scripts. `setup EXTRAS` leaves the package installed in "$root/.venv".
# It prints only to stderr, so that `scripts/audit --json` prints only JSON.

root=$(cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.." && pwd)
venv=$root/.venv

fail() {
    printf 'auditor: %s\n' "$1" >&2
    exit 3
}

find_python() {
    local each
    for each in "${PYTHON:-python3}" python3.11 python3.12 python3.13 python3.14; do
        if "$each" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$each"
            return
        fi
    done
    fail "Python 3.11 or later was not found. Install it, or name it in the variable PYTHON."
}

setup() {
    local extras=$1 wanted python pip
    # The path is part of it, since a moved environment still points at the old checkout.
    wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" <(echo "$root") | cksum)
    if [[ $(cat "$venv/installed-$extras" 2>/dev/null) == "$wanted" ]] && "$venv/bin/python" -c '' 2>/dev/null; then
        return
    fi
    python=$(find_python) || exit
    echo "Installing the package in .venv ..." >&2
    if ! "$venv/bin/python" -c '' 2>/dev/null; then
        "$python" -m venv --clear --without-pip "$venv" >&2 || fail "cannot make $venv."
    fi
    # Debian and Ubuntu leave ensurepip out of their Python. Another pip, or uv, can fill the environment too.
    if "$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$venv/bin/python" -m ensurepip >/dev/null 2>&1; then
        pip=("$venv/bin/python" -m pip install --disable-pip-version-check --no-compile)
        # The pip that comes with an older Python takes over a minute to choose these packages.
        "${pip[@]}" 'pip>=26' >/dev/null 2>&1 || true
    elif "$python" -m pip --version >/dev/null 2>&1; then
        pip=("$python" -m pip --python "$venv/bin/python" install --disable-pip-version-check --no-compile)
    elif command -v uv >/dev/null; then
        pip=(uv pip install --python "$venv/bin/python")
    else
        fail "this Python has no pip. Install the package python3-venv, or uv, and run again."
    fi
    if ! (cd "$root" && "${pip[@]}" -c constraints.txt -e ".[$extras]") >"$venv/install.log" 2>&1; then
        tail -n 5 "$venv/install.log" >&2
        fail "the package could not be installed. $venv/install.log has the whole story."
    fi
    # Python compiles the few modules that we use as it meets them, unless it is told to keep none.
    if [[ ${PYTHONDONTWRITEBYTECODE:-} ]]; then
        "$venv/bin/python" -m compileall -qq -j 0 "$root/auditor" "$venv/lib" || true
    fi
    echo "$wanted" >"$venv/installed-$extras"
    if [[ $extras == local,* ]]; then
        echo "$wanted" >"$venv/installed-local"
    fi
}

# Runs one of OpenModel-Eval-Self's commands, with the checkout's environment or else any Python that has the package.
original() {
    local python=$venv/bin/python
    if [[ ! -x $python ]]; then
        if python3 -Pc 'import auditor.cli.original' 2>/dev/null; then python=python3; else setup local; fi
    fi
    exec "$python" -Pm auditor.cli.original "$@"
}
