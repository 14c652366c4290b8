#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Paths that go silent, so each case must sit out a timeout.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/veth.sh"
. "$SELFTESTS/common/ssh.sh"

is_quiet() {
	local before

	before=$(counter bare0 rx_bytes)
	sleep 0.5
	(($(counter bare0 rx_bytes) - before < 1000))
}

test_ports_on_different_cables() {
	add_veth other
	expect_exit 1 wirerate tcp eth0 --to other0
	expect_match 'nothing answers through eth0'
}

test_far_sender_stops_when_ssh_goes_silent() {
	make_sshd
	add_bare_cable
	start_tcp bare0 --to "$FAR:bare1" --rsh "$RSH" --pattern reverse
	tc qdisc add dev near0 root netem loss 100%
	defer tc qdisc del dev near0 root
	wait_for 8 is_quiet
	finish 1
	expect_json '(.error.message | test("lost the far end")) and
		.tcp.bytes > 0'
}
