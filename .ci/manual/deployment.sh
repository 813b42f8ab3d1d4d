# Each way to start a server on a network, on loopback.
url=http://127.0.0.1:$port
status() {
    curl --silent --output /dev/null --write-out '%{http_code}' --header 'Host: mcp.example.com' "$@"
}

serves deployment.sh
status --data '{}' "$url/mcp" | has 401
stop

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
serves tls.sh
for version in 1.1 2; do
    curl --silent --cacert cert.pem "--http$version" --write-out ' %{http_version}' "https://127.0.0.1:$port/health" | has "\"ok\"} $version"
    # A client that is still sending gets its refusal.
    head -c 1500000 /dev/zero | status --cacert cert.pem "--http$version" --data-binary @- "https://127.0.0.1:$port/mcp" | has 401
done
stop

serves oauth.sh
curl --silent "$url/.well-known/oauth-protected-resource" | has /realms/staff
stop

redis_port=$(free_port)
start 'Ready to accept' redis-server --bind 127.0.0.1 --port "$redis_port" --requirepass password --save ''
cd "$root" || exit
serves replicas.sh "s#redis.internal:6379#127.0.0.1:$redis_port#; s#…#$(openssl rand -hex 32)#; s#^target#$built#"
cd "$OLDPWD" || exit

balancer=127.0.0.1:$(free_port)
{
    echo "daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {} http { access_log off;"
    printf '%s_temp_path temp;\n' client_body proxy fastcgi scgi uwsgi
    block what-still-needs-sticky-routing.nginx "s#^server \{#& listen $balancer;#"
    echo "}"
} >nginx.conf
start 'nginx/' nginx -p "$PWD" -c nginx.conf -e stderr
for path in mcp mcp/sse; do
    mcp-gen call --url "http://$balancer/$path" | has create_ticket
done
