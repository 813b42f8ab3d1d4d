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

# An API that wants the person to connect first, and then never finishes the second export.
cat >api.py <<'API'
import http.server, sys, time
statuses = [403, 200]
class Exports(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0 if statuses else 600)
        self.send_response(statuses.pop(0))
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"url": "orders.csv"}')
server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Exports)
print("ready", flush=True)
server.serve_forever()
API
port=$(free_port)
start ready python api.py "$port"
{
    cat "$scratch/blocks/tasks/tasks.yaml"
    echo "    request: GET /exports"
    echo "apis: {files: {url: 'http://127.0.0.1:$port'}}"
    echo "errors: {unconnected: {description: Connect first., status: 403, link: 'https://files.test/connect'}}"
} >exports.yaml
block tasks-and-links.yaml >tasks.yaml
mcp-gen test tasks.yaml -- mcp-gen serve exports.yaml | has '1 passed, 0 failed'
