#!/usr/bin/env bash
# check_checkpoint_chain.sh RUN_ID ROUND YYYY-MM-DD: one round's receipts, as in OpenModel-Eval-Self.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/setup.sh"
original chain "$@"
