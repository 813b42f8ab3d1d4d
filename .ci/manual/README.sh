# The two ways in. CI has already run the tests, by the page's command.
cd "$root" || exit
# The build script does not notice an edit to the code that it wrote.
mcp-gen example/design.yaml --check
serves mcp-gen.sh
mcp-gen call create_ticket title=Printer --url "http://127.0.0.1:$port/mcp" | has Printer
stop

port=$(free_port)
serves mcp-gen-2.sh
mcp-gen call getOrder id=1 --url "http://127.0.0.1:$port/mcp" | has 'This is an example'
stop

has "step $(block mcp-gen-3.sh)"$'\n' <.ci/run
