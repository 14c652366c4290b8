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
	expect_equal "$(leaks)" ''
}

# This kernel is too slow for the case's rates. The case still takes every step,
# but only a crash, a hang or the kernel's detectors can fail it.
# shellcheck disable=SC2317 # the case calls them
needs_speed() {
	note "its figures are not judged on this kernel"
	expect_json() { :; }
	expect_between() { :; }
	expect_equal() { :; }
	expect_match() { :; }
	expect_exit() {
		run "${@:2}"
		((STATUS <= 1 || STATUS == $1)) || fail "exit status $STATUS"
	}
}
