# What a server says of its settings. The page's first design needs Rust, so a resource takes its tool's place.
sed '/^services:/,$d' "$scratch/blocks/settings/settings.yaml" >design.yaml
echo 'resources: {plot: {uri: "garden://plot", text: Green.}}' >>design.yaml
{ mcp-gen serve design.yaml 2>&1 </dev/null || true; } | has "$(block settings.text)"
mcp-gen serve design.yaml --help | has "$(block settings-2.text)"
