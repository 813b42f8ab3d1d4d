#!/usr/bin/env bash
# Prints where other people's data is: public-data.sh mcp-schema|catalogues/github.json|retrieval|openapi/NAME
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

# fetch_file REPOSITORY COMMIT FILE: the data is that file.
fetch_file() {
    fetch "$@"
    mv "$work/source/$3" "$work/data"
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
    retrieval)
        fetch HowieHwong/MetaTool 35e81bb7576826e980c80fed8f8c0a2b4a1e6fbb dataset
        mkdir "$work/data"
        mv "$work"/source/dataset/{plugin_des.json,data/all_clean_data.csv} "$work/data"
        ;;
    openapi/petstore.yaml) fetch_file swagger-api/swagger-petstore f1ed336a08b18ba4a86c496147c4f546ae965a7b src/main/resources/openapi.yaml ;;
    openapi/notion.json) fetch_file makenotion/notion-mcp-server 1d38420769c8a1fe2d583ff1e7d2d108d4eb0b30 scripts/notion-openapi.json ;;
    openapi/qdrant.json) fetch_file qdrant/qdrant 74f3e85b9473c62560006c043e13737ce6b48412 docs/redoc/master/openapi.json ;;
    openapi/twilio.json) fetch_file twilio/twilio-oai d50069b44ea8cd23141385bdb6db48f16ff75bb5 spec/json/twilio_api_v2010.json ;;
    openapi/kubernetes.json) fetch_file kubernetes-client/python 024658493d124f046fc0a9827a2a3165cf2aee28 kubernetes/swagger.json.unprocessed ;;
    openapi/stripe.yaml) fetch_file stripe/openapi 63a674638635c68de26b9f3add13e58198f4df44 openapi/spec3.yaml ;;
    *)
        echo "there is no data called $name" >&2
        exit 2
        ;;
    esac
    mkdir -p "${kept%/*}"
    mv "$work/data" "$kept"
fi
echo "$kept"
