#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Plants each limit of TCP, and expects it to be named. The product is told the
# link's speed and nothing else. TEST_DEEP adds a second strength of each.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/veth.sh"
. "$SELFTESTS/common/verdicts.sh"

# at_strengths FUNCTION FIRST SECOND
at_strengths() {
	make_far_host
	ip netns exec far wirerate serve >/dev/null 2>&1 &
	wait_for far_listens 5301
	"$1" "$2"
	[[ ${TEST_DEEP:-} != 1 ]] || "$1" "$3"
}

# path RATE DELAY [NETEM-OPTION...]: with the 24 bytes of FCS, preamble and gap.
path() {
	LINK=$1
	tc qdisc replace dev near0 root netem rate "$1bit" 24 "${@:3}"
	tc -n far qdisc replace dev far0 root netem delay "$2"
}

# expect_named LIMIT OPTION...
expect_named() {
	expect_exit 0 wirerate tcp "$FAR" --link "$LINK" --warmup "${WARMUP:-0.3}" \
		--time "${TIME:-0.5}" --json "${@:2}"
	expect_limit "$1"
}

healthy() {
	path "$1" 2ms
	expect_named link
}

test_link() {
	at_strengths healthy 20M 100M
}

small_window() {
	path 100M 20ms
	expect_named receive-window --rcvbuf "$1"
}

test_receive_window() {
	at_strengths small_window 16KiB 64KiB
}

small_send_buffer() {
	path 100M 20ms
	expect_named send-buffer --sndbuf "$1" --nodelay
}

test_send_buffer() {
	at_strengths small_send_buffer 16KiB 48KiB
}

lossy() {
	path 100M 20ms loss "$1"
	expect_exit 0 wirerate tcp "$FAR" --link "$LINK" --warmup 0.3 --time 2 --json \
		--congestion cubic
	expect_not_wrong loss
}

test_loss() {
	at_strengths lossy 3% 1%
}

distant() {
	path 100M "$1"
	expect_named latency --pattern rr
}

test_latency() {
	at_strengths distant 20ms 1ms
}

# Each write is a system call, and these carry only a few bytes.
costly_writes() {
	path 1G 1ms
	WARMUP=0.05 TIME=0.2 expect_named sender-cpu --size "$1" --cpus 0 --peer-cpus 1
}

test_sender_cpu() {
	at_strengths costly_writes 8 32
}

# Another program, of this niceness, takes nearly all of the receiver's CPU, for
# longer than its buffer lasts.
crowded_receiver() {
	local hog

	path 4G 1ms
	nice -n "$1" taskset -c 1 bash -c 'while :; do :; done' &
	hog=$!
	WARMUP=0.05 TIME=0.2 expect_named receiver-cpu --cpus 0 --peer-cpus 1 \
		--rcvbuf 200KiB
	kill $hog
}

test_receiver_cpu() {
	at_strengths crowded_receiver -20 -15
}

# watch_programs WRITE-PAUSE READ-PAUSE: seconds between blocks of 8 KiB.
watch_programs() {
	local pid

	python3 -IS "$SELFTESTS/common/paced.py" "$@" >"$TMP/port" &
	pid=$!
	wait_for test -s "$TMP/port"
	expect_exit 0 wirerate sockets --port "$(<"$TMP/port")" --time 0.5 --json
	kill $pid
	: >"$TMP/port"
}

slow_writer() {
	watch_programs "$1" 0
	keep_truth sender-application
	expect_json '[.sockets[].verdict.limit] == ["sender-application", "sender-application"]'
}

test_sender_application() {
	at_strengths slow_writer 0.02 0.002
}

slow_reader() {
	watch_programs 0 "$1"
	keep_truth receiver-application
	expect_json '[.sockets[].verdict.limit] == ["receiver-application", "receiver-application"]'
}

test_receiver_application() {
	at_strengths slow_reader 0.02 0.002
}

QUICK=(link receive_window loss)
