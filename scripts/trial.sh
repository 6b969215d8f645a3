# shellcheck shell=bash
# For the checks that run a binary in a throwaway folder, on loopback. Source it from the project's root.
project=$PWD
trial=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$trial"' EXIT
export no_proxy='*' STEEL_ENV_FILE=/dev/null STEEL_ALLOW_NETWORKS=127.0.0.0/8 STEEL_ALLOW_HTTP=true

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

within_a_minute() {
  for _ in {1..600}; do
    "$@" &>/dev/null && return
    sleep 0.1
  done
  echo "Gave up on: $*" >&2
  return 1
}

# Serves ./steel from the current folder.
serve() {
  STEEL_LISTEN=127.0.0.1:$(free_port)
  export STEEL_LISTEN STEEL_URL=http://$STEEL_LISTEN
  ./steel serve 2>server.log &
  within_a_minute curl -f "$STEEL_URL/healthz"
}

# Creates an owner, and an endpoint whose receiver writes a line to ./received for each verified event.
set_up() {
  local port secret
  STEEL_TOKEN=$(echo 'any password' | ./steel init --email dona@example.com --password-stdin | jq -r .token)
  export STEEL_TOKEN
  port=$(free_port)
  secret=$(./steel webhooks endpoints create --url "http://127.0.0.1:$port/" --events '*' | jq -r .secret)
  STEEL_WEBHOOK_SECRET=$secret python3 -u "$project/docs/examples/receiver.py" "$port" >received 2>/dev/null &
  within_a_minute curl "http://127.0.0.1:$port/"
}
