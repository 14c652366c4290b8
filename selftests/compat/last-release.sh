#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# This controller, module and far end, each beside those of the last release.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

RELEASE=005a2ca
TREE=$LAB_OUT/released
OLD=$TREE/build/wirerate
QUICK=(--size 1518 --time 200ms --tests "latency,both-ways" --json)

# far PROGRAM: makes $TMP/rsh, which runs that as the far end.
far() {
	printf '#!/bin/sh\nexec %s serve --stdio\n' "$1" >"$TMP/rsh"
	chmod +x "$TMP/rsh"
}

test_release_builds() {
	on_host sh -c "mkdir $TREE && git archive $RELEASE | tar -x -C $TREE &&
		make -s -j2 -C $TREE BUILD=build ctl module \
			KDIR=$WIRERATE_CACHE/kernels/$LAB_KERNEL/headers"
	expect_exit 0 "$OLD" --version
}

# ---- Pairings: each sets the controller, NEAR, and the other program, FAR ----

with_released_controller() {
	NEAR=$OLD FAR=wirerate
}

with_released_far_end() {
	NEAR=wirerate FAR=$OLD
}

with_released_module() {
	NEAR=wirerate FAR=wirerate
	rmmod wirerate
	defer insmod "$WIRERATE_MODULE"
	insmod "$TREE/build/$(uname -r)/wirerate.ko"
	defer rmmod wirerate
}

# ---- What each pairing must do ----

# across COMMAND OPTION...: from eth0 to the far end's eth1.
across() {
	far "$FAR"
	expect_exit 0 "$NEAR" "$1" eth0 --to far:eth1 --rsh "$TMP/rsh" --json "${@:2}"
}

# listen COMMAND...: starts it as $PID, for finish().
listen() {
	: >"$TMP/started.err"
	env --default-signal=INT "$@" >"$TMP/started.out" 2>"$TMP/started.err" &
	PID=$!
	wait_for is_listening
}

check_send() {
	across send --duplex -n 1000 --max-loss 0%
	expect_json '[.ports[] | .tx.frames, .rx.frames, .rx.bytes, .rx.lost] ==
		[1000, 1000, 64000, 0, 1000, 1000, 64000, 0]'
}

check_recv() {
	listen "$NEAR" recv eth1 --time forever --json
	expect_exit 0 "$FAR" send eth0 --dst-mac "$MAC1" -n 1000 -s 200
	stop_receiving
	expect_port '.rx | [.frames, .bytes, .lost, .reordered] == [1000, 200000, 0, 0]'
}

check_tcp() {
	across tcp --time 0.5
	expect_json '.verdict.limit == "link" and (.tcp | .bytes > 0 and
		.bytes == .far.received_bytes and .far.port.dev == "eth1")'
	across tcp --time 0.1 --pattern rr --size 100,3000
	expect_json '.tcp | .transactions > 0 and .latency_ns.p50 > 0 and
		.far.socket.mss_bytes == 1448'
}

check_serve() {
	local pattern

	listen "$FAR" serve --bind 127.0.0.1
	for pattern in stream reverse duplex rr crr; do
		expect_exit 0 "$NEAR" tcp 127.0.0.1 --pattern $pattern --flows 2 \
			--time 0.02 --json
		expect_json '.tcp | .near.received_bytes + .far.received_bytes > 0 and
			(.flows | length) == 2 and .far.seconds > 0'
	done
}

check_compare() {
	across compare --time 0.3 --flows 2
	expect_json '.verdict.limit == "link" and .raw.ports[0].rx.lost == 0 and
		all(.tcp_runs[]; .tcp.goodput_bps > 0)'
}

check_validate() {
	across validate --size 1518 --time 200ms --tests latency,both-ways \
		--min-throughput 99%
	expect_json '.verdict.limit == "link" and all(.throughput[]; .line_percent > 99)'
}

for pairing in released_{controller,far_end,module}; do
	for command in send recv tcp serve compare validate; do
		eval "test_${command}_with_$pairing() { with_$pairing; check_$command; }"
	done
done

# ---- What the release cannot do ----

test_direct_engine_is_refused_by_the_released_module() {
	with_released_module
	expect_refusal 'module.*too old' wirerate send eth0 --to eth1 --engine direct
	send eth0 -n 1
	expect_port '.tx.direct_possible == false'
}

test_direct_engine_is_refused_by_the_released_far_end() {
	far "$OLD"
	expect_refusal 'far.*direct' wirerate send eth0 --to far:eth1 --rsh "$TMP/rsh" \
		--duplex --engine direct
	FAR=$OLD NEAR=wirerate across send -n 1000 --max-loss 0% --engine direct
}

test_released_controller_lists_a_direct_run() {
	start_sending eth0 --engine direct --rate 100pps
	expect_exit 0 "$OLD" status
	expect_match eth0
}

test_what_the_release_cannot_time_is_null() {
	with_released_far_end
	across send --rate 100pps --time 0.2 --probe
	expect_json 'has("probe") and .probe == null and any(.warnings[]; test("reflect probes")) and
		any(.warnings[]; test("when frames were lost")) and
		(.ports[0] | .outages == null and [.intervals[] | .received, .lost] == [20, null])'
	across tcp --time 0.1 --probe
	expect_json 'has("probe") and .probe == null and any(.warnings[]; test("reflect probes"))'
	across validate --size 1518 --time 50ms --tests latency --one-way --no-xdp-recv
	expect_json '.latency[0].latency_ns == null and any(.warnings[]; test("reflect probes"))'
	expect_refusal 'far.*keep_going' wirerate send eth0 --to far:eth1 --rsh "$TMP/rsh" --keep-going
	with_released_module
	expect_refusal 'keep-going.*too old' wirerate send eth0 --to eth1 --keep-going
	across send --rate 100pps --time 0.2 --probe
	expect_json '.probe.loaded.lost == 0 and .ports[0].outages == null'
}

test_released_far_end_is_judged_as_before() {
	far "$OLD"
	plant both link-up-ms 3000
	expect_exit 0 wirerate validate eth0 --to far:eth1 --rsh "$TMP/rsh" \
		"${QUICK[@]}" --min-throughput 99%
	expect_json '.outcome == "pass" and .integrity[0].corrupt == null and
		.reverse_integrity[0].corrupt == 0 and any(.warnings[]; test("too old"))'
}

# The module sets such frames aside, whatever program drives it.
test_released_far_end_does_not_pass_corruption() {
	far "$OLD"
	plant eth0 corrupt-ppm 100000
	expect_exit 1 wirerate validate eth0 --to far:eth1 --rsh "$TMP/rsh" \
		"${QUICK[@]}" --no-xdp-recv --min-throughput 99%
	expect_json '.outcome == "inconclusive" and any(.verdict.suspects[]; . == "corruption")'
}

test_released_module_checks_no_contents() {
	with_released_module
	expect_exit 0 wirerate validate eth0 --to eth1 "${QUICK[@]}" --no-xdp-recv \
		--min-throughput 99%
	expect_json '.outcome == "pass" and any(.warnings[]; test("too old")) and
		(.integrity[0] | [.corrupt, .checked] == [null, null])'
	interrupt_at ' tx ' send eth0 --to eth1 --rate 1kpps --json
	expect_port '.end == "interrupted" and .rx.lost == 0'
}
