# The greeter, from its design to a host's settings.
(cd "$root" && run build-it.sh)
export PATH=$CARGO_INSTALL_ROOT/bin:$PATH CARGO_TARGET_DIR=$built/tmp/scaffolds-target
block write-a-design.yaml >greeter.yaml
run build-it-2.sh "s#target/#$CARGO_TARGET_DIR/#" | has 'Hello, Ada!'
cd greeter || exit
shows_error build-it.json greet name= -- "$CARGO_TARGET_DIR/debug/greeter"

block test-it.yaml >scenarios.yaml
run test-it.sh "s#target/#$CARGO_TARGET_DIR/#" | has '2 passed, 0 failed'

run add-it-to-a-host.sh | has mcp_greeter_greet
mcp-gen call mcp_greeter_greet name=Bo --config .cursor/mcp.json | has 'Hello, Bo!'
