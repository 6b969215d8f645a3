# shellcheck shell=bash
# Installs what is missing among its arguments, each "program:Debian package:what needs it".
install_programs() {
  local need program package purpose missing=() root=()
  for need in "$@"; do
    IFS=: read -r program package purpose <<<"$need"
    echo "needs $program, for $purpose"
    command -v "$program" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ! command -v apt-get >/dev/null; then
    echo "Install these, then run this again: ${missing[*]}" >&2
    return 1
  fi
  ((EUID == 0)) || root=(sudo)
  # None of these packages starts a service: the tests run what they need and stop it.
  "${root[@]}" apt-get update -q
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}
