#!/usr/bin/env bash
# operator_closure_gate.sh RUN_ID [YYYY-MM-DD]: `auditor gate`, called as in OpenModel-Eval-Self.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/setup.sh"
original gate "$@"
