# shellcheck shell=bash
# Installs what is missing among its arguments, each "program or path:Debian package:what needs it".
install_programs() {
  local need program package purpose missing=() root=()
  for need in "$@"; do
    IFS=: read -r program package purpose <<<"$need"
    echo "needs $program, for $purpose"
    [[ $program == /* && -e $program ]] || command -v "$program" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "Install these, then run this again: ${missing[*]}" >&2
    return 1
  fi
  ((EUID == 0)) || root=(sudo)
  # The tests run what they need and stop it, so no package may start its service.
  local policy=/usr/sbin/policy-rc.d status=0 ours=
  [[ -e $policy ]] || ours=1
  [[ -z $ours ]] || printf '#!/bin/sh\nexit 101\n' | "${root[@]}" install /dev/stdin $policy
  "${root[@]}" apt-get update -q &&
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}" || status=$?
  [[ -z $ours ]] || "${root[@]}" rm $policy
  if [[ " ${missing[*]} " == *" nginx-light "* && -d /run/systemd/system ]]; then
    "${root[@]}" systemctl disable --quiet nginx
  fi
  return $status
}

# axe-core for the tests, and the linter and type checker of JavaScript.
install_node_tools() {
  [[ -d target/tools/node_modules/axe-core && -x target/tools/node_modules/.bin/oxlint ]] && return
  mkdir -p target/tools
  npm install --silent --no-audit --no-fund --prefix target/tools axe-core@4 oxlint@1 typescript@5 @types/node@20
}

# Installs these packages, unless they are there, into a Python environment under target/.
install_python_tools() {
  local environment=target/tools/python package
  if [[ ! -x $environment/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_programs "ensurepip:python3-venv:Python's tools"
    python3 -m venv "$environment"
  fi
  for package in "$@"; do
    "$environment/bin/python" -c "import $package" 2>/dev/null || "$environment/bin/pip" install --quiet "$package"
  done
}
