# Installs the package outside the checkout in each way that a user might, and uses it. Git installs take HEAD.

check_package() {
  local checkout=$PWD
  npm pack --loglevel=error --pack-destination "$temp_directory"
  test_as_dependency "$temp_directory"/corpuscope-*.tgz
  # That install has just refreshed what npm knows of every dependency.
  npm_config_prefer_offline=true test_as_dependency "git+file://$checkout"

  # Not offline here. npm 11 prepares a git package with a second global install into the same directory, and without the
  # wait for the registry the two unpack at once and fail with ENOTEMPTY.
  echo 'Installing globally from git'
  cd "$temp_directory"
  npm install --global --install-links --prefix "$temp_directory/global" "git+file://$checkout"
  test_executable "$temp_directory/global/bin/corpuscope"
}

test_as_dependency() {
  echo "Installing $1"
  cd "$(mktemp -d -p "$temp_directory")"
  echo '{ "private": true, "type": "module" }' >package.json
  npm install "$1"
  test_executable "$PWD/node_modules/.bin/corpuscope"
  cp "$checkout"/.ci/consumer/* .
  node --disable-warning=ExperimentalWarning contents.js
  "$checkout/node_modules/.bin/tsc" --noEmit --strict --module nodenext metrics.ts
  node metrics.ts
}

test_executable() {
  local server_url
  start_server "$1" serve --demo
  fetch_url "$server_url/graphiql" | grep 'page.js' >/dev/null
  fetch_url -o /dev/null "$server_url/graphiql/page.js"
  fetch_url "$server_url/graphiql/opening-query" | sed -n '/^query WhichRunIsBest/,/^}/p' |
    "$1" query --url "$server_url" - | grep '"vMeasure": *0\.'
  "$1" terms zh-demo --url "$server_url" --first 3
  "$1" report sotu --url "$server_url" --out "$temp_directory/report.html"
  stop_server
}
