#!/usr/bin/env bash
# Prints where other people's data is: public-data.sh mcp-schema|catalogues/github.json
# It is not in this repository. Unless ../shared has it, it is fetched once, at a pinned commit.
set -euo pipefail

name=${1:?name the data}
if [ -e "../shared/$name" ]; then
    realpath "../shared/$name"
    exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# fetch REPOSITORY COMMIT FOLDER: puts that folder under $work/source.
fetch() {
    git init --quiet "$work/source"
    git -C "$work/source" fetch --quiet --depth 1 "https://github.com/$1" "$2"
    git -C "$work/source" checkout --quiet "$2" -- "$3"
}

kept=$PWD/target/ci/data/$name
if [ ! -e "$kept" ]; then
    case $name in
    mcp-schema)
        fetch modelcontextprotocol/modelcontextprotocol b0f60ba5409db7a6582440a7b473cc0398890f15 schema
        mkdir "$work/data"
        for revision in "$work"/source/schema/20*; do
            cp "$revision/schema.json" "$work/data/${revision##*/}.json"
        done
        ;;
    catalogues/github.json)
        snapshots=pkg/github/__toolsnaps__
        fetch github/github-mcp-server 64a49f34d076b6f5917dae1424521d43c7bcae84 "$snapshots"
        jq --slurp '{tools: unique_by(.name)}' "$work/source/$snapshots"/*.snap >"$work/data"
        ;;
    *)
        echo "there is no data called $name" >&2
        exit 2
        ;;
    esac
    mkdir -p "${kept%/*}"
    mv "$work/data" "$kept"
fi
echo "$kept"
