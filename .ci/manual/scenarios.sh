# The page's scenarios pass against the example, and fail as it shows.
mkdir scenarios
block scenarios.yaml | tee tools.yaml >scenarios/tools.yaml
start '^listening on' server --http "127.0.0.1:$port"
run running.sh | has '4 passed, 0 failed'

block scenarios.yaml 's/priority: normal/priority: urgent/' >tools.yaml
fails mcp-gen test tools.yaml -- server | has "$(block scenarios.text)"

cp -r "$root"/example/{design.yaml,views} .
run cases-derived-from-a-design.sh | has ' 0 failed'

# The stand-in serves the design that opens the guide to APIs.
cp "$scratch/blocks/apis/tools-that-call-an-http-api.yaml" shop.yaml
block standing-in-for-an-api.yaml >orders.yaml
mcp-gen test orders.yaml --design shop.yaml | has ' 0 failed'
