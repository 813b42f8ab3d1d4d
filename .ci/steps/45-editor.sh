#!/usr/bin/env bash
# Someone else's client, pytest-lsp, drives each feature of `mcp-gen lsp`. Arguments go to pytest.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

editor=$peers/editor
pip install --quiet --disable-pip-version-check --requirement "$editor/requirements.txt"
ruff check --quiet --no-cache "$editor"
ruff format --quiet --no-cache --check "$editor"

# Where and how `cargo test` has checked a new crate's dependencies already.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/tmp/scaffolds-target
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
pytest --quiet --basetemp "$scratch/editor" "$editor" "$@"
