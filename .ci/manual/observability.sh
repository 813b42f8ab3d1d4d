# The guide of the page on `serve`, with its metrics and its probe. Step 49 reads traces.
cp "$scratch/blocks/serve/serving-a-design.yaml" design.yaml
commands=$(block metrics-traces-and-logs.sh "s#4318#$(free_port)#; s#^mcp-gen#exec &#")
start '"message":"listening on' bash -euo pipefail -c "$commands"
mcp-gen call --read guide://welcome --url "http://127.0.0.1:$port/mcp" | has Hello.
run metrics.sh | has "$(block metrics.text)"
run probes.sh | has "$(block probes.json)"
