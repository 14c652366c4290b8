# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the harness adds to every suite on the debug kernel.

mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug

# Prints what kmemleak finds. It reports an object on the second scan, when old.
leaks() {
	local file=/sys/kernel/debug/kmemleak

	echo scan >$file
	sleep 6
	echo scan >$file
	cat $file
}

test_nothing_leaked() {
	local found

	found=$(leaks) || fail "kmemleak cannot be read"
	expect_no_match . "$found"
}

# Suites in counted time expect rates a hundred times this kernel's.
[[ -z $LAB_ICOUNT ]] || . "$SELFTESTS/common/unjudged.sh"
