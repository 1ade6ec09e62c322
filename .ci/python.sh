# Checks the Python client, installs it in each documented way, and runs its tests and the examples against a server.

PYTHON_TOOLS=${TMPDIR:-/tmp}/corpuscope-python-tools

install_python_tools() {
  [[ -x $PYTHON_TOOLS/bin/pytest ]] ||
    micromamba create --yes --quiet --prefix "$PYTHON_TOOLS" --channel conda-forge \
      python pip setuptools ruff mypy pytest pandas scikit-learn
  PATH=$PYTHON_TOOLS/bin:$PATH
}

check_python() {
  local server_url source checkout=$PWD config=clients/python/pyproject.toml
  install_python_tools
  ruff format --no-cache --config $config --check clients/python examples
  ruff check --no-cache --config $config clients/python examples bench
  (cd clients/python && mypy --cache-dir "$temp_directory/mypy")

  cp -r clients/python "$temp_directory/source"
  for source in "$temp_directory/source" "git+file://$checkout#subdirectory=clients/python"; do
    rm -rf "$temp_directory/site"
    pip install --quiet --no-index --no-build-isolation --root-user-action ignore --target "$temp_directory/site" "$source"
    test -f "$temp_directory/site/corpuscope/py.typed"
  done

  export PYTHONPATH=$temp_directory/site CORPUSCOPE_TOKEN=test-token
  start_server env WRITE_TOKEN=$CORPUSCOPE_TOKEN node "$checkout/src/cli/bin.ts" serve --demo
  export CORPUSCOPE_URL=$server_url
  pytest -q -p no:cacheprovider clients/python
  python examples/store_run.py | grep -c lsa- | grep -x 6
  python examples/train_classifier.py | grep -E ': 0\.[6-9]'
  stop_server
}
