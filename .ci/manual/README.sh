# The two commands, and then the greeter from its design to a host's settings.
cd "$root" || exit
serves mcp-gen.sh
mcp-gen call create_ticket title=Printer --url "http://127.0.0.1:$port/mcp" | has Printer
stop
has "step $(block mcp-gen-2.sh)"$'\n' <.ci/run

run a-design-and-what-it-gives.sh
cd "$OLDPWD" || exit
export PATH=$CARGO_INSTALL_ROOT/bin:$PATH CARGO_TARGET_DIR=$built/tmp/scaffolds-target
block a-design-and-what-it-gives.yaml >greeter.yaml
run a-design-and-what-it-gives-2.sh "s#target/#$CARGO_TARGET_DIR/#" | has 'Hello, Ada!'
shows_error a-design-and-what-it-gives.json greet name= -- "$CARGO_TARGET_DIR/debug/greeter"
block a-design-and-what-it-gives-2.json "s#/path/to/greeter/target#$CARGO_TARGET_DIR#" >mcp.json
mcp-gen call mcp_greeter_greet name=Bo --config mcp.json | has 'Hello, Bo!'
