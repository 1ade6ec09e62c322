# Temporary servers on loopback. Their files are in $temp_directory, and they stop with the shell that called create_temp_directory.

create_temp_directory() {
  temp_directory=$(mktemp -d)
  # PostgreSQL does not run as root, so another user must be able to reach its directory.
  chmod 711 "$temp_directory"
  server_pid=
  trap clean_up EXIT
  trap 'exit 1' INT TERM
}

clean_up() {
  stop_server || true
  [[ ! -f $temp_directory/postgres/data/postmaster.pid ]] || run_postgres_tool pg_ctl -s -m immediate stop || true
  rm -rf "$temp_directory"
}

run_postgres_tool() {
  local tools run_as_owner=()
  tools=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
  ((EUID)) || run_as_owner=(runuser -u postgres --)
  (cd "$temp_directory/postgres" && PGDATA=data "${run_as_owner[@]}" "${tools%/*}/$1" "${@:2}")
}

# Sets database_url. The collation is linguistic, as on most servers and unlike the embedded database's.
start_postgres() {
  local password port
  password=$(node -p 'crypto.randomUUID()')
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => (console.log(`${s.address().port}`), s.close()))')
  mkdir -m 700 "$temp_directory/postgres"
  echo "$password" >"$temp_directory/postgres/password"
  ((EUID)) || chown -R postgres "$temp_directory/postgres"
  run_postgres_tool initdb --username=postgres --pwfile=password --auth=scram-sha-256 --no-sync \
    --encoding=UTF8 --locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US >/dev/null
  run_postgres_tool pg_ctl -s -l log -o "-h 127.0.0.1 -p $port -k ''" start || {
    cat "$temp_directory/postgres/log"
    return 1
  }
  database_url="postgresql://postgres:$password@127.0.0.1:$port/postgres"
}

fetch_url() { curl --silent --fail --location --noproxy '*' --max-time 60 "$@"; }

# Runs a command that serves Corpuscope in an empty directory, waits until it is ready, and sets server_url.
start_server() {
  local directory deadline=$((SECONDS + 180))
  directory=$(mktemp -d -p "$temp_directory")
  touch "$directory/log"
  (cd "$directory" && PORT=0 exec "$@" >log 2>&1) &
  server_pid=$!
  until server_url=$(grep -oP 'ready at \K\S+(?=/graphql)' "$directory/log") && fetch_url -o /dev/null "$server_url/readyz"; do
    if ! kill -0 "$server_pid" 2>/dev/null || ((SECONDS > deadline)); then
      echo 'The server did not become ready:' >&2
      cat "$directory/log" >&2
      return 1
    fi
    sleep 0.5
  done
}

stop_server() {
  local pid=$server_pid
  server_pid=
  [[ -z $pid ]] || { kill "$pid" 2>/dev/null && wait "$pid"; }
}
