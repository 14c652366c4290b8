# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the caller
#
# Paths and helpers for the scripts that run on the host.

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/wirerate
KERNELS=(6.1 6.12)
! grep -qsx 'VERSION_CODENAME=trixie' /etc/os-release || KERNELS=(6.12)
EXIT_USAGE=2
EXIT_SKIP=4
export WERROR=-Werror

# Debian leaves modprobe and depmod off an ordinary user's path.
PATH=$PATH:/usr/sbin:/sbin

say() {
	echo "${0##*/}: $*" >&2
}

die() {
	say "$@"
	exit 1
}

die_usage() {
	say "$*; see $0 --help"
	exit $EXIT_USAGE
}

# A script's help is the comment that follows its licence line.
show_help() {
	sed -n '4,/^[^#]/s/^# \?//p' "$0"
	exit 0
}

# quietly LOG COMMAND...: its output is shown only if it fails.
quietly() {
	local status=0

	mkdir -p "${1%/*}"
	"${@:2}" >"$1.$$" 2>&1 || status=$?
	((status == 0)) || cat "$1.$$" >&2
	[[ ! -s $1.$$ ]] || mv "$1.$$" "$1"
	rm -f "$1.$$"
	return $status
}

# scripts/setup --demo leaves the libraries' headers in the cache.
build() {
	quietly "$BUILD/make.log" env \
		PKG_CONFIG_PATH="$CACHE/headers/usr/lib/x86_64-linux-gnu/pkgconfig" \
		make -s -C "$ROOT" -j"$(nproc)" BUILD="$BUILD" "$@"
}
