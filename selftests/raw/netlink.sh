#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The module through ynl, a client that knows only the spec.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# Python takes seconds to start in a guest, so one process makes every check.
test_kernel_checks_and_serves_requests() {
	add_veth a
	capture_start eth1
	PYTHONPATH=$TOOLS/ynl /usr/bin/python3 -B "$SELFTESTS/common/client.py" \
		include/wirerate.yaml
	# Only the run with a stamp and a field uses eth1.
	expect_sound eth1 1000
	expect_equal "$(fields eth1 udp.srcport | sort -u | xargs)" "10 13 16"
	wait_for is_idle
}
