#!/usr/bin/env bash
# What `mcp-gen package` writes passes other people's validators, and serves: for a served design, and for a crate.
# No image is built, but the Dockerfile's commands run in a copy of the crate. They make a debug build on what
# `cargo test` compiled, unless the argument is --release: that runs them unchanged from nothing, and takes minutes.
set -euo pipefail
# shellcheck source=.ci/peers.sh
source .ci/peers.sh

root=$PWD
own=$root/$peers/package
tools=$root/target/ci/peers/package
(cd "$own" && npm install --silent --no-audit --no-fund --ignore-scripts)
[ -d "$tools" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check --requirement "$own/requirements.txt"
PATH=$own/node_modules/.bin:$tools/bin:$PATH
schema=$(echo "$tools"/lib/*/site-packages/skillsaw/schemas/mcp_registry/v2025_12_11/server.schema.json)
# The hash is that of schemas/2025-12-11/server.schema.json in modelcontextprotocol/static at a9ba437d.
sha256sum --check --quiet <<<"3fba09590c99f61735d234822279f4223fab9e300c0a81e81c91ab62a4114de0  $schema"

# validate FOLDER USER_CONFIG: checks the files there, unpacks the bundle elsewhere, and writes a host's mcp.json for it.
validate() {
    local unpacked
    unpacked=$(mktemp -d "$scratch/a host.XXXX")
    check-jsonschema --schemafile "$schema" "$1/server.json"
    sha256sum --check --quiet <<<"$(jq -r '.packages[0].fileSha256' "$1/server.json")  $(echo "$1"/*.mcpb)"
    hadolint "$1/Dockerfile"
    mcpb unpack "$1"/*.mcpb "$unpacked"
    mcpb validate "$unpacked/manifest.json"
    node --no-warnings "$own/host.ts" "$unpacked" "$2" >"$scratch/mcp.json"
}

# instruction NAME: the rest of the last instruction of that name in dist/Dockerfile, with /src here and /app in $scratch.
instruction() {
    sed -z -E 's/\\\n//g; s/--mount=\S+//g' dist/Dockerfile | sed -n "s/^$1 //p" | tail -1 |
        sed "s#/src/#$PWD/#g; s#/app#$scratch/app#g"
}

# Starts the image's command on loopback, as URL, and runs its health check.
start_image() {
    local words
    mapfile -t words < <({ instruction ENTRYPOINT && instruction CMD; } | jq -r '.[] | sub("0.0.0.0:8080"; "127.0.0.1:0")')
    serve URL "${words[@]}"
    mapfile -t words < <(instruction 'HEALTHCHECK CMD' | jq -r --arg own "${URL%/mcp}" '.[] | sub("http://127.0.0.1:8080"; $own)')
    "${words[@]}"
}

cd "$scratch"
serve API mcp-gen-example --http 127.0.0.1:0
cp -r "$own/design.yaml" "$own/text" .
mcp-gen package design.yaml
rm -r design.yaml text
validate dist "{\"SHOP_URL\": \"${API%/mcp}\", \"SHOP_TOKEN\": \"a-secret\"}"
prints status mcp_bundle_health --config mcp.json
(
    cd dist
    ln -s . dist
    bash -c "$(instruction RUN)"
)
ln -s "$(command -v mcp-gen)" app/server
SHOP_URL=${API%/mcp} SHOP_TOKEN=a-secret start_image
prints status health --url "$URL"
rm -r app
echo "ok: a served design"

if [ "${1:-}" = --release ]; then
    unset CARGO_TARGET_DIR
    cheaper=
else
    export CARGO_TARGET_DIR=$root/target/tmp/scaffolds-target CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
    cheaper="s# --release##; s#$scratch/copy/target#$CARGO_TARGET_DIR#g; s#/release/#/debug/#"
    mkdir bin
    cat >bin/cargo <<END
#!/usr/bin/env bash
for word; do [ "\$word" = --release ] || words+=("\$word"); done
exec "$(command -v cargo)" "\${words[@]}"
END
    chmod +x bin/cargo
    PATH=$scratch/bin:$PATH
fi
mcp-gen new packaged --vendor >/dev/null
if grep --recursive --fixed-strings "$root" packaged --include Cargo.toml; then
    echo "error: the crate names the checkout" >&2
    exit 1
fi
actionlint packaged/.github/workflows/mcp.yml
mcp-gen package packaged/design.yaml --out packaged/dist --name io.github.example/packaged --author Example
validate packaged/dist '{}'

mkdir copy
tar --create --format posix --directory packaged --exclude ./target . | tar --extract --directory copy
rm -r packaged
prints 'Hello, Ada.' mcp_bundle_greet name=Ada --config mcp.json
cd copy
bash -c "$(instruction RUN | sed "$cheaper")"
start_image
prints 'Hello, Ada.' greet name=Ada --url "$URL"
echo "ok: a crate"
