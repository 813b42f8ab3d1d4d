# Each subcommand, on the example's design. .ci/long/install.sh runs the page's command that installs from git.
(cd "$root" && run install.sh '/--git URL/d')
"$CARGO_INSTALL_ROOT/bin/mcp-gen" --version | has mcp-gen

cp -r "$root"/example/{design.yaml,views} .
cp design.yaml tickets.yaml
run the-mcp-gen-command.sh | has create_ticket
has create_ticket <REFERENCE.md
run generate.sh
run new.sh | has mcpServers
(
    cd demo || exit
    sed -i 's/checked_div(divisor)/checked_div(divisr)/' design.yaml
    # There, `cargo test` has checked a new crate's dependencies already.
    CARGO_TARGET_DIR=$built/tmp/scaffolds-target fails run check.sh | has "$(block check.text)"
)
run stub.sh | has 'impl Service for Helpdesk'
run schema.sh
jq --exit-status .properties.tools "$(block schema.yaml 's/.*schema=//')" >/dev/null
# shellcheck disable=SC2016
run completions.sh '$a complete -p mcp-gen' | has mcp-gen
