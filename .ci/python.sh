# Checks the Python client, installs it in each documented way, and runs its tests and the examples against a server.

PYTHON_PACKAGES=(python pip setuptools ruff mypy pytest pandas polars pyarrow datasets scikit-learn)
# The name depends on the packages, so that a directory with other ones is not reused.
PYTHON_TOOLS=${TMPDIR:-/tmp}/corpuscope-python-tools-$(cksum <<<"${PYTHON_PACKAGES[*]}" | cut -d ' ' -f 1)

install_python_tools() {
  if [[ ! -f $PYTHON_TOOLS/installed ]]; then
    rm -rf "$PYTHON_TOOLS"
    micromamba create --yes --quiet --prefix "$PYTHON_TOOLS" --channel conda-forge "${PYTHON_PACKAGES[@]}"
    touch "$PYTHON_TOOLS/installed"
  fi
  PATH=$PYTHON_TOOLS/bin:$PATH
}

# Runs the commands of docs/python.md on Debian's Python, as a user who is not root. pip builds with a copy of the
# tools' setuptools instead of downloading it; it reads PIP_NO_BUILD_ISOLATION=0 as --no-build-isolation.
install_client_as_user() {
  local home=$temp_directory/home run_as_user=()
  mkdir -p "$home/clients" "$home/build-tools"
  cp -r clients/python "$home/clients"
  cp -r "$(python -c 'import site; print(site.getsitepackages()[0])')"/{setuptools*,_distutils_hack} "$home/build-tools"
  ((EUID)) || { chown -R nobody "$home" && run_as_user=(runuser -u nobody --); }
  "${run_as_user[@]}" env -i -C "$home" HOME="$home" PATH=/usr/bin:/bin \
    PYTHONPATH="$home/build-tools" PIP_NO_INDEX=1 PIP_NO_BUILD_ISOLATION=0 bash -ec '
    python3 -m venv .venv && . .venv/bin/activate
    pip install --quiet ./clients/python
    python -c "import corpuscope"'
}

check_python() {
  local server_url checkout=$PWD config=clients/python/pyproject.toml
  install_python_tools
  ruff format --no-cache --config $config --check clients/python examples
  ruff check --no-cache --config $config clients/python examples bench
  (cd clients/python && mypy --cache-dir "$temp_directory/mypy")

  install_client_as_user
  pip install --quiet --no-index --no-build-isolation --root-user-action ignore --target "$temp_directory/site" \
    "git+file://$checkout#subdirectory=clients/python"
  test -f "$temp_directory/site/corpuscope/py.typed"

  mkdir "$temp_directory/bin"
  ln -s "$checkout/src/cli/bin.ts" "$temp_directory/bin/corpuscope"
  export PATH=$temp_directory/bin:$PATH PYTHONPATH=$checkout/clients/python/src PYTHONDONTWRITEBYTECODE=1
  export CORPUSCOPE_TOKEN=test-token HF_HOME=$temp_directory/huggingface HF_HUB_OFFLINE=1
  start_server env WRITE_TOKEN=$CORPUSCOPE_TOKEN corpuscope serve --demo
  export CORPUSCOPE_URL=$server_url
  pytest -q -p no:cacheprovider clients/python
  python examples/store_run.py | grep -c lsa- | grep -x 6
  python examples/train_classifier.py | grep -E ': 0\.[6-9]'
  stop_server
}
