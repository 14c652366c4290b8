#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make install" and "make uninstall", and the version that the packages give.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/docs.sh"

test_versions_agree() {
	local version

	version=$(wirerate --version)
	grep -qx "PACKAGE_VERSION=${version#* }" dkms.conf
	expect_match "^wirerate .${version#* }. " "$(<debian/changelog)"
}

test_uninstall_undoes_install() {
	local command

	take_commands
	export MAKEFLAGS="s -- BUILD=${BUILD:-build} DESTDIR=$TMP/root PREFIX=/opt/x"
	MAKEFLAGS+=" KDIR=$WIRERATE_CACHE/kernels/6.12/headers"
	# Nothing outside DESTDIR is written, so that takes no privilege.
	for command in "${COMMANDS[@]}"; do
		expect_exit 0 sh -ec "${command//sudo /}"
	done
	expect_exit 0 "$TMP/root/opt/x/bin/wirerate" --version
	expect_match 'ExecStart=/opt/x/bin/wirerate serve' "$(cat "$TMP"/root/opt/x/lib/systemd/*/*)"
	expect_match 'man8/wirerate.8' "$(find "$TMP/root")"
	expect_match '/6.12[^/]*/updates/wirerate.ko' "$(find "$TMP/root")"
	make uninstall
	expect_equal "$(find "$TMP/root" -type f)" ''
}
