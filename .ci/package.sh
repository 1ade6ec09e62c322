# Installs the package outside the checkout in each way that a user might, and uses it. Git installs take HEAD.

check_package() {
  local checkout=$PWD
  mkdir "$temp_directory/home"
  npm pack --loglevel=error --pack-destination "$temp_directory"
  test_as_dependency "$temp_directory"/corpuscope-*.tgz
  # That install has just refreshed what npm knows of every dependency.
  npm_config_prefer_offline=true test_as_dependency "git+file://$checkout"

  test_global_install
}

# Runs the README's command in a new clone, as a user who is not root.
test_global_install() {
  local home=$temp_directory/home run_as_user=() command
  command=$(grep '^npm install --global' "$checkout/README.md")
  echo "Running $command"
  git clone --quiet "$checkout" "$home/corpuscope"
  ((EUID)) || { chown -R nobody "$home" && run_as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups); }
  "${run_as_user[@]}" env -C "$home/corpuscope" HOME="$home" npm_config_registry="$(npm config get registry)" bash -ec "$command"
  test_executable "${run_as_user[@]}" env -C "$home" HOME="$home" "$home/.local/bin/corpuscope"
}

test_as_dependency() {
  echo "Installing $1"
  cd "$(mktemp -d -p "$temp_directory")"
  echo '{ "private": true, "type": "module" }' >package.json
  npm install "$1"
  du -sh node_modules
  test_executable "$PWD/node_modules/.bin/corpuscope"
  cp "$checkout"/.ci/consumer/* .
  node --disable-warning=ExperimentalWarning contents.js
  "$checkout/node_modules/.bin/tsc" --noEmit --strict --module nodenext metrics.ts
  node metrics.ts
}

test_executable() {
  local server_url
  start_server env DATA_DIR="$temp_directory/home/data-$SECONDS" "$@" serve --demo
  fetch_url "$server_url/graphiql" | grep 'page.js' >/dev/null
  fetch_url -o /dev/null "$server_url/graphiql/page.js"
  fetch_url "$server_url/graphiql/opening-query" | sed -n '/^query WhichRunIsBest/,/^}/p' |
    "$@" query --url "$server_url" - | grep '"vMeasure": *0\.'
  "$@" terms zh-demo --url "$server_url" --first 3
  "$@" report sotu --url "$server_url" --out "$temp_directory/home/report.html"
  printf 'text,day\nleap,29 February 2024\n' | "$@" import dates - --date-format 'day=d MMMM yyyy' --url "$server_url"
  "$@" leaderboard sotu --lead --url "$server_url"
  stop_server
}
