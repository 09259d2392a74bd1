#!/bin/sh
# Installs local-executor, and the name `lex` for it, without root. `sh install.sh --help` lists the options.
# The script is one block, which a shell reads to its end before it runs any of it: cut short, it does nothing.
{
set -eu

# `deno task package` fills this in.
repository=''
name=local-executor
from_a_clone='Run "deno task install" in a clone'

usage() {
  cat <<'USAGE'
Usage: install.sh [OPTION...]
  --version X.Y.Z    the release to install (LEX_INSTALL_VERSION; default: the latest)
  --dir FOLDER       where to put it (LEX_INSTALL_DIR; default: ~/.local/bin)
  --mirror URL       get the files from URL/, or from URL/vX.Y.Z/ with --version (LEX_INSTALL_MIRROR)
  --program FILE     install this file, and download nothing
  --modify-path      add the folder to PATH in your shell's profile, without asking
  --no-modify-path   leave PATH alone, without asking
USAGE
}

say() { printf '%s\n' "$@"; }
has() { command -v "$1" >/dev/null 2>&1; }
quoted() { printf "'%s'" "$(say "$1" | sed "s/'/'\\\\''/g")"; }

# fail CAUSE FIX
fail() {
  say "install.sh: $1" "$2" >&2
  exit 1
}

read_options() {
  version=${LEX_INSTALL_VERSION:-} dir=${LEX_INSTALL_DIR:-} mirror=${LEX_INSTALL_MIRROR:-}
  program='' modify_path=ask
  while [ $# -gt 0 ]; do
    case $1 in
      --version | --dir | --mirror | --program)
        [ -n "${2:-}" ] || fail "$1 needs a value" "See: install.sh --help"
        case $1 in
          --version) version=$2 ;;
          --dir) dir=$2 ;;
          --mirror) mirror=$2 ;;
          --program) program=$2 ;;
        esac
        shift
        ;;
      --modify-path) modify_path=yes ;;
      --no-modify-path) modify_path=no ;;
      -h | --help) usage && exit ;;
      *) fail "Unknown option \"$1\"" "See: install.sh --help" ;;
    esac
    shift
  done
  version=${version#v}
  case $version in
    latest) version='' ;;
    [!0-9]* | *[!0-9A-Za-z.+-]*) fail "\"$version\" is not a version" "Give one such as 1.2.3." ;;
  esac
  [ -n "$dir${HOME:-}" ] || fail "No home folder is set" "Name a folder with --dir."
  dir=${dir:-$HOME/.local/bin}
  case $dir in /*) ;; *) dir=$PWD/$dir ;; esac
}

find_target() {
  case $(uname -m) in
    x86_64 | amd64) cpu=x86_64 ;;
    aarch64 | arm64) cpu=aarch64 ;;
    *) fail "There is no build for the CPU $(uname -m)" "lex runs on x64 and arm64." ;;
  esac
  case $(uname -s) in
    Linux)
      if ldd --version 2>&1 | grep -q musl; then
        fail "This Linux uses musl, and lex needs glibc" "Use a system or container with glibc, such as Debian."
      fi
      target=$cpu-unknown-linux-gnu
      ;;
    Darwin)
      # Under Rosetta, uname reports an Intel CPU.
      if [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then cpu=aarch64; fi
      target=$cpu-apple-darwin
      ;;
    MINGW* | MSYS* | CYGWIN*) fail "This script is not for Windows" "Run install.ps1 in PowerShell." ;;
    *) fail "There is no build for $(uname -s)" "lex runs on Linux, macOS and Windows." ;;
  esac
}

find_source() {
  if [ -n "$mirror" ]; then
    source=${mirror%/}${version:+/v$version}
  elif [ -z "$repository" ]; then
    fail "This copy of the script belongs to no release, and there may be none yet" "$from_a_clone, or name a --mirror."
  elif [ -n "$version" ]; then
    source=$repository/releases/download/v$version
  else
    source=$repository/releases/latest/download
  fi
}

# Sets `status` to the server's last answer.
request() {
  if has curl; then
    status=$(curl --silent --show-error --location --retry 2 --write-out '%{http_code}' --output "$2" -- "$1")
  elif has wget; then
    wget -S -O "$2" -- "$1" 2>"$stage/log"
    set -- $?
    status=$(awk '$1 ~ /^HTTP\// { status = $2 } END { print status }' "$stage/log")
    return "$1"
  else
    fail "Neither curl nor wget is installed" "Install one of them."
  fi
}

download() {
  # A file: address has no status.
  if request "$source/$1" "$stage/$1" && [ "${status:-0}" -lt 400 ]; then return; fi
  # Every release has this file.
  if [ "$1 $status" = "SHA256SUMS 404" ]; then
    [ -z "$version" ] || fail "There is no release $version at $source" "Check the version. Nothing was changed."
    fail "There is no release yet at $source" "$from_a_clone. Nothing was changed."
  fi
  fail "Could not download $source/$1" "Check the version, the mirror and the network. Nothing was changed."
}

sha256_of_stdin() {
  if has sha256sum; then
    sha256sum
  elif has shasum; then
    shasum -a 256
  elif has openssl; then
    openssl dgst -sha256 -r
  else
    fail "Nothing here can compute a SHA-256" "Install sha256sum, shasum or openssl."
  fi
}

fetch_program() {
  archive=$name-$target.tar.gz
  say "Downloading $source/$archive"
  download SHA256SUMS
  download "$archive"
  expected=$(awk -v file="$archive" '$2 == file { print $1 }' "$stage/SHA256SUMS")
  actual=$(sha256_of_stdin <"$stage/$archive")
  if [ -z "$expected" ] || [ "${actual%% *}" != "$expected" ]; then
    fail "The SHA-256 of $archive is ${actual%% *}, and SHA256SUMS says ${expected:-nothing about it}" \
      "Try again, or use another mirror. Nothing was changed."
  fi
  (cd "$stage" && tar -xzof "$archive" "$name") || fail "$archive holds no $name" "Nothing was changed."
}

# Sets `command` to the name that the user can type.
link_lex() {
  command='lex'
  if [ "$(readlink "$dir/lex" || true)" = "$name" ]; then return; fi
  if [ -e "$dir/lex" ] || [ -L "$dir/lex" ]; then
    command=$name
    say "$dir/lex is another program, and stays as it is."
  else
    ln -s "$name" "$dir/lex"
  fi
}

# With `curl | sh`, stdin is the script, so the answer comes from the terminal.
agrees() {
  [ -t 1 ] && (: </dev/tty) 2>/dev/null || return 1
  printf '%s [Y/n] ' "$1"
  read -r answer </dev/tty || return 1
  case $answer in '' | [Yy]*) ;; *) return 1 ;; esac
}

offer_path() {
  line="export PATH=$(quoted "$dir"):\"\$PATH\""
  case ${SHELL:-sh} in
    */zsh) profile=${ZDOTDIR:-$HOME}/.zshrc ;;
    */bash)
      profile=$HOME/.bashrc
      if [ "$(uname -s)" = Darwin ]; then
        # macOS starts login shells, which read only the first of these that exists.
        profile=$HOME/.bash_profile
        [ -e "$profile" ] || profile=$HOME/.profile
      fi
      ;;
    */fish)
      profile=${XDG_CONFIG_HOME:-$HOME/.config}/fish/conf.d/$name.fish
      line="set -gx PATH $(quoted "$dir") \$PATH"
      ;;
    *) profile=$HOME/.profile ;;
  esac
  # An upgrade does not ask again.
  if [ "$modify_path" = ask ] && [ "$is_upgrade" = no ] && agrees "Add $dir to PATH in $profile?"; then
    modify_path=yes
  fi
  if grep -qsxF -- "$line" "$profile" ||
    { [ "$modify_path" = yes ] && mkdir -p "${profile%/*}" && say "" "# $name" "$line" >>"$profile"; }; then
    say "$profile puts $dir on PATH in new terminals."
  else
    say "$dir is not on PATH. To put it there, add this line to $profile:" "  $line"
  fi
}

name_next_step() {
  case :$PATH: in
    *:"$dir":* | *:"$dir"/:*) ;;
    *) if [ -n "${HOME:-}" ]; then offer_path; fi ;;
  esac
  for each in "$command" "$name"; do
    found=$(command -v "$each" || true)
    if [ -n "$found" ] && [ "$(cd "${found%/*}" && pwd -P)" = "$(cd "$dir" && pwd -P)" ]; then
      say "Next, run: $each setup"
      return
    fi
  done
  say "Next, run: $(quoted "$dir/$command") setup"
}

main() {
  read_options "$@"
  if [ -z "$program" ]; then
    find_target
    find_source
  fi
  [ ! -d "$dir/$name" ] || fail "$dir/$name is a folder" "Move it away, or name another --dir."
  # Staged beside its place, so that the last step is one rename.
  { mkdir -p "$dir" && stage=$(mktemp -d "$dir/.$name.XXXXXX"); } ||
    fail "Cannot write to $dir" "Name a folder of your own with --dir."
  trap 'rm -rf "$stage"' EXIT
  trap 'exit 130' HUP INT TERM
  dir=$(cd "$dir" && pwd)

  if [ -n "$program" ]; then cp -- "$program" "$stage/$name"; else fetch_program; fi
  chmod 755 "$stage/$name"
  installed=$("$stage/$name" --version </dev/null) ||
    fail "The new $name does not start on this machine" "Nothing was changed."
  if [ -e "$dir/$name" ]; then is_upgrade=yes; else is_upgrade=no; fi
  mv -f "$stage/$name" "$dir/$name"
  say "Installed $name $installed in $dir"
  link_lex
  name_next_step
}

main "$@"
}
