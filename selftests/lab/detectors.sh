#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A clean log means something only if the debug kernel and the harness would
# notice a bug. So the test driver plants one of each kind.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/faults.sh"

plant_bug() {
	load_test_driver
	echo "$1" >/sys/module/wrtest/parameters/plant
}

# Each taints the kernel for good, so there is one to a boot.
case ${PLANT:-leak} in
leak)
	test_leak_is_noticed() {
		plant_bug leak
		expect_match 'unreferenced object.*wrtest' "$(leaks)"
		allow_kernel_log kmemleak
		echo clear >/sys/kernel/debug/kmemleak
	}
	;;
*)
	test_bug_is_noticed() {
		local -A report=([use-after-free]='KASAN: slab-use-after-free'
			[inversion]='circular locking')

		plant_bug "$PLANT"
		expect_match "${report[$PLANT]}" "$(kernel_complaints)"
		allow_kernel_log 'taint is now'
	}
	;;
esac
