#!/bin/sh
# Installs the packages named as arguments, if they are missing and apt can do it unasked.
# By default they are ccache, Eigen, GoogleTest and Google Benchmark. Elsewhere the build goes on
# without the first two, and CMake downloads the other two.
set -eu
[ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || exit 0

[ $# -gt 0 ] || set -- ccache libeigen3-dev libgtest-dev libgmock-dev libbenchmark-dev
missing=
for package in "$@"; do
  dpkg -s "$package" >/dev/null 2>&1 || missing="$missing $package"
done
[ -n "$missing" ] || exit 0
# shellcheck disable=SC2086
{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing; } >/dev/null ||
  echo "Could not install$missing; going on without." >&2
