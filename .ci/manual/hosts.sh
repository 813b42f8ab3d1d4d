# The page's design goes into a project's file, and into a user's.
export CODEX_HOME=$PWD/codex
cp "$scratch/blocks/hosts/adding-a-server-to-a-host.yaml" design.yaml
run adding-a-server-to-a-host.sh
has "$(block adding-a-server-to-a-host.json "s#/path/to/mcp-gen#$(command -v mcp-gen)#; s#/path/to#$PWD#")" <.cursor/mcp.json
SHOP_TOKEN=sesame mcp-gen call --config .cursor/mcp.json --read shop://welcome | has Hello.

run changing-an-entry.sh | has 'env_vars = ["SHOP_TOKEN"]'
cmp /dev/null codex/config.toml
