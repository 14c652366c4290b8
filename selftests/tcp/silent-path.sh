#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Paths that go silent, so each case must sit out a timeout.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/veth.sh"
. "$SELFTESTS/common/ssh.sh"

test_ports_on_different_cables() {
	add_veth other
	expect_exit 1 wirerate tcp eth0 --to other0
	expect_match 'nothing answers through eth0'
}

test_tcp_outlives_a_silent_ssh_while_its_data_moves() {
	make_sshd
	add_bare_cable
	tc -n far qdisc add dev bare1 root tbf rate 1mbit burst 16kb latency 50ms
	start_tcp bare0 --to "$FAR:bare1" --rsh "$RSH" --pattern reverse
	tc qdisc add dev near0 root netem loss 100%
	sleep 12
	tc qdisc del dev near0 root
	: >"$TMP/started.err"
	wait_for 30 grep -q b/s "$TMP/started.err"
	kill -INT "$PID"
	finish 1
	expect_json '.error.message == "interrupted" and .tcp.far.seconds > 12'
}

far_end_is_gone() {
	! pgrep -x wirerate >/dev/null
}

test_both_ends_give_up_when_all_goes_silent() {
	make_sshd
	add_bare_cable
	start_tcp bare0 --to "$FAR:bare1" --rsh "$RSH" --pattern rr
	tc qdisc add dev bare0 root netem loss 100%
	tc qdisc add dev near0 root netem loss 100%
	defer tc qdisc del dev near0 root
	# Both ways, or the far end's resends would be signs of life for 13 s more.
	tc -n far qdisc add dev bare1 root netem loss 100%
	tc -n far qdisc add dev far0 root netem loss 100%
	defer tc -n far qdisc del dev far0 root
	wait_for 30 far_end_is_gone
	finish 1
	expect_json '(.error.message | test("lost the far end")) and
		.tcp.bytes > 0'
}
