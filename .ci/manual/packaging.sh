# The page's commands. The step 66-package checks what they write, so a small file stands in for the program.
cp -r "$root"/integration_tests/peers/package/{design.yaml,text} .
run packaging.sh 's#$# --program design.yaml#' | has 'docker build'
has io.github.example/shop <dist/server.json
run a-self-contained-crate.sh >/dev/null
has 'path = "vendor/mcp-gen-runtime"' <demo/Cargo.toml
