#!/usr/bin/env bash
# Two replicas of the example, on a new database, behind nginx in round robin. Needs MCP_REDIS_URL.
# Run, it serves until it is stopped. Sourced, it only defines the steps.
set -euo pipefail

folder=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -r "$folder"' EXIT
trap 'exit 143' TERM INT

# until_true COMMAND...: tries for a minute.
until_true() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "never came true: $*" >&2
            tail -n 20 "$folder"/*.log >&2
            return 1
        fi
        sleep 0.02
    done
}

free_port() {
    python3 -S -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# start_replica NAME: sets address[NAME] and process[NAME].
declare -A address process
start_replica() {
    HELPDESK_DB=$folder/tickets.db MCP_SIGNING_KEY="the key of $folder" \
        mcp-gen-example --http 127.0.0.1:0 2>"$folder/$1.log" &
    started+=("$!")
    process[$1]=$!
    until_true grep -qs '^listening on' "$folder/$1.log"
    address[$1]=$(sed -n 's|^listening on http://\(.*\)/mcp$|\1|p' "$folder/$1.log")
}

start_balancer() {
    balancer=127.0.0.1:$(free_port)
    cat >"$folder/nginx.conf" <<EOF
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    log_format replica '\$request_method \$upstream_addr \$status';
    access_log access.log replica;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;

    upstream any { server ${address[a]}; server ${address[b]}; }
    upstream same { hash \$remote_addr; server ${address[a]}; server ${address[b]}; }
    server {
        listen $balancer;
        client_max_body_size 4m;
        proxy_http_version 1.1;
        proxy_set_header Host \$http_host;
        location / { proxy_pass http://any; }
        location /mcp/sse { proxy_pass http://same; }
    }
}
EOF
    PATH=$PATH:/usr/sbin nginx -p "$folder" -c nginx.conf -e nginx.log &
    started+=("$!")
    until_true curl --silent --fail --output /dev/null "http://$balancer/health"
}

start_cluster() {
    start_replica a
    start_replica b
    start_balancer
}

if [ "${BASH_SOURCE[0]}" = "$0" ]; then
    start_cluster
    echo "listening on http://$balancer/mcp" >&2
    wait "${process[@]}"
fi
