#!/usr/bin/env bash
# A real Prometheus scrapes a server, and OpenTelemetry's decoder follows a trace from the official client to an API.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

prometheus=$PWD/target/ci/prometheus
[ -x "$prometheus/bin/prometheus" ] || micromamba create --yes --quiet --prefix "$prometheus" --channel conda-forge prometheus

observed=$peers/observed
pip install --quiet --disable-pip-version-check --no-compile --requirement "$observed/requirements.txt"
ruff check --quiet --no-cache "$observed"
ruff format --quiet --no-cache --check "$observed"

PATH=$PATH:$prometheus/bin timeout 300 python "$observed/watch.py" "$scratch"
