# shellcheck shell=bash
# Sourced by the steps that work on every published crate.

# metadata FILTER: what jq makes of the workspace's manifests.
metadata() {
    cargo metadata --no-deps --format-version 1 | jq --exit-status --raw-output "$1"
}

names=$(metadata '.packages[] | select(.publish != []) | .name')
mapfile -t published <<<"$names"
# shellcheck disable=SC2034
each_published=("${published[@]/#/--package=}")
