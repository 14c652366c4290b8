#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The controller and its unit tests, built for arm64 and run under qemu-user.
. "$(dirname "$0")/../lib.sh"

test_units_pass() {
	local root=$WIRERATE_CACHE/arm64 unit libraries

	libraries=$root/usr/lib/aarch64-linux-gnu
	PKG_CONFIG_SYSROOT_DIR=$root \
		PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$root/usr/share/pkgconfig \
		make -s -j2 unit BUILD="$TMP" SANITIZE= CC=aarch64-linux-gnu-gcc \
		CPPFLAGS="-idirafter $root/usr/include -idirafter $root/usr/include/aarch64-linux-gnu" \
		LDFLAGS="--sysroot=$root -L$libraries -Xlinker -rpath-link=$libraries:$root/lib/aarch64-linux-gnu"
	expect_exit 0 qemu-aarch64 -L "$root" "$TMP/san/wirerate" limits --link 1G --size 64
	expect_match '1,488,095|1.488 Mpps'
	for unit in "$TMP"/san/unit/*; do
		# Their deep parts test logic, and would take an hour here.
		TEST_DEEP='' expect_exit 0 qemu-aarch64 -L "$root" "$unit"
	done
}
