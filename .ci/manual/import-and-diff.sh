# Imports from the example's source, from servers and from a file; then the page's diff.
cp -r "$root"/example/{Cargo.toml,src} "$root/$peers/python/server.py" .
run from-a-rust-type.sh
has 'store.find(id)' <design.yaml

cargo new --quiet --vcs none ../user
(cd ../user && run from-a-dependency.sh && has 'tree: sled::Tree' <design.yaml)

export TOKEN=secret
start '^listening on' env MCP_TOKEN=$TOKEN server --http "127.0.0.1:$port"
server --catalog >tools.json
run from-an-mcp-server.sh | has 'Created the crate'

design() {
    echo "{name: a, version: 1, tools: {find: {description: Find., input: {$1}}}}"
}
design 'order: {enum: [asc, desc]}' >released.yaml
design 'order: {enum: [asc]}, "page?": u32' >design.yaml
fails run diff.console '2,$ d; s/^\$ //' | has "$(block diff.console 1d)"
