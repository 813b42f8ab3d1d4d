#!/usr/bin/env bash
# Real OpenAPI documents are imported and served, and real services are used through nothing but their documents.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

apis=$peers/apis
pip install --quiet --disable-pip-version-check --requirement "$apis/requirements.txt"
export NOTES_TOKEN=7f3c9a1e5b
serve DJANGO_URL python "$apis/django_notes.py" "$scratch/notes.db"
serve FASTAPI_URL python "$apis/fastapi_notes.py"
serve KINTO_URL python -W ignore "$apis/kinto_server.py"

# prints TEXT COMMAND...: the command succeeds, and prints TEXT.
prints() {
    local output
    if ! output=$(timeout 120 "${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
        printf '%s\nshould print: %s\nbut printed: %s\n' "${*:2}" "$1" "$output" >&2
        return 1
    fi
}

ruff check --quiet --no-cache bench/*.py bench/search
ruff format --quiet --no-cache --check bench/*.py bench/search

# accepted COUNT DOCUMENT FLAG...: it has so many tools, and an outside validator takes their requests.
accepted() {
    prints "accepted, of $1 tools" python -W ignore "$peers/python/openapi_requests.py" "${@:2}"
}

# The runtime that the tests have built. Cargo would build it again for the features of each new crate.
runtime=$(cargo test --quiet --workspace --test command --no-run --message-format json |
    jq --raw-output 'select(.target.name == "mcp_gen_runtime") | .filenames[0]')

# Each document, its number of operations, and the step between the tools whose requests are validated.
for entry in petstore.yaml:19:1 notion.json:24:1 qdrant.json:69:1 twilio.json:197:4; do
    IFS=: read -r name count step <<<"$entry"
    document=$(.ci/public-data.sh "openapi/$name")
    accepted "$count" "$document" --step "$step"
    mcp-gen import openapi "$document" --api http://127.0.0.1:1 >"$scratch/design.yaml" 2>/dev/null
    prints "(all tools)" mcp-gen lint "$scratch/design.yaml"
    prints "No changes." mcp-gen diff "$scratch/design.yaml" "$document"
    crate=$scratch/${name%.*}
    mcp-gen new "$crate" --design "$scratch/design.yaml" --runtime runtime >/dev/null
    rustc --edition 2024 --deny warnings --extern "mcp_gen_runtime=$runtime" -L "dependency=${runtime%/*}" \
        "$crate/src/main.rs" -o "$crate/server"
    prints "listed $count tools" node --no-warnings "$peers/node/count-tools.ts" "$crate/server" --api-header 'X-Test: 1'
done

stripe=$(.ci/public-data.sh openapi/stripe.yaml)
mcp-gen serve "$stripe" --api http://127.0.0.1:1 --catalog 2>/dev/null |
    jq --exit-status '.tools | length == 468 and (tojson | utf8bytelength) < 3000000' >/dev/null
accepted 47 "$stripe" --path /v1/customers

kubernetes=$(.ci/public-data.sh openapi/kubernetes.json)
npx --yes swagger2openapi@7.0.8 --patch "$kubernetes" --outfile "$scratch/kubernetes.json"
accepted 29 "$kubernetes" --converted "$scratch/kubernetes.json" --tag batch_v1 --step 2

# gives TEXT TOOL ARGUMENT...: a call to the service whose document is at $document.
gives() {
    prints "$1" mcp-gen call "${@:2}" -- mcp-gen serve "$document"
}
digest=$(printf hello | sha256sum | cut -c1-64)
upload=(id=1 caption=Hi "file=$(printf hello | base64)" file_filename=a.txt)

document=${DJANGO_URL%/v1}/schema
export MCP_API_TOKEN_AUTH="Token $NOTES_TOKEN"
gives '"title": "Tea"' v1_notes_create title=Tea stars=4
gives '"stars": 4' v1_notes_partial_update id=1 title=Milk
gives "$digest" v1_notes_files_create "${upload[@]}"

document=${FASTAPI_URL%/v1}/openapi.json
export MCP_API_HTTP_BEARER=$NOTES_TOKEN
gives '"title": "Tea"' create_note_v1_notes_post title=Tea stars=4
gives '"stars": 4' update_note_v1_notes__id__patch id=1 title=Milk
gives '"name": "a.txt"' attach_v1_notes__id__files_post "${upload[@]}"

document=$KINTO_URL/__api__
export MCP_API_BASICAUTH_USER=ada MCP_API_BASICAUTH_PASSWORD=analytical
gives '"id": "home"' update_bucket id=home
gives '"id": "tasks"' update_collection bucket_id=home id=tasks
gives '"title": "Tea"' create_record bucket_id=home collection_id=tasks 'data={"title": "Tea", "rank": 2}'
gives '"rank": 2' get_records bucket_id=home collection_id=tasks '_fields=["title", "rank"]'
