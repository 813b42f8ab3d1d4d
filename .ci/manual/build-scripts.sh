# Generating with the command, and depending on the generator.
cp -r "$root"/example/{design.yaml,views} .
run the-command.sh
diff --recursive src/generated src/mcp
run checking-in-ci.sh
resolves from-build-rs.toml mcp-gen-codegen
