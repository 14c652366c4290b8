#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Intervals, outages and --keep-going, against the times at which faults were planted.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/timeline.sh"
. "$SELFTESTS/common/docs.sh"

has_carrier() {
	has eth0 carrier 1 && has eth1 carrier 1
}

pull_the_cable() {
	defer wait_for has_carrier
	fault "$1" cable
}

test_pulled_cable_is_one_outage() {
	begin send eth0 --to eth1 --rate 100pps --time 8 --keep-going --save "$TMP/saved"
	pull_the_cable 5
	expect_match '"lost": [1-9].*had not ended' "$(<"$TMP/saved")"
	end 0
	note "out from $FROM to $TO: $(json '.ports[0].outages | tojson')"
	expect_timeline ".end == \"time\" and adds_up and (.outages | length == 1) and
		(.outages[0] | is_flap($FROM; $TO)) and
		.outages[0].lost == .rx.lost and .rx.frames + .rx.lost == 800 and
		.tx.frames + .tx.unsent == 800 and .tx.nic_frames <= .tx.frames and
		(spans(.lost) | (first | holds($FROM)) and (last | holds($TO))) and
		.verdict.limit == \"loss\""
	# The loss is reported while the cable is still out.
	expect_match '"received":0,"lost":[1-9]' "$(grep '"event"' /run/stream)"
}

# ---- The rest is for --deep ----
[[ ${TEST_DEEP:-} ]] || return 0

# The receiver knows a frame's size and addresses by its number.
test_frames_after_an_outage_are_intact() {
	local engine

	for engine in pool copy xdp; do
		begin send eth0 --to eth1 --rate 1009pps --time 4 --keep-going --size imix \
			--src 198.18.16.1-198.18.16.101 --payload random --engine $engine
		fault 0.5 cable
		end 0
		expect_timeline '.tx.unsent > 0 and .rx.corrupt == 0 and .rx.checked == .rx.frames and
			.rx.lost == .outages[0].lost'
	done
}

test_pulled_cable_ends_any_other_run() {
	begin send eth0 --to eth1 --rate 100pps --time 8
	pull_the_cable 1
	end 1
	expect_port 'any(.end, .rx.end; . == "carrier-lost") and .tx.seconds < 2'
}

test_killed_run_leaves_its_file() {
	begin send eth0 --to eth1 --rate 100pps --time 1h --save "$TMP/saved"
	fault 1 loss-ppm 1000000
	sleep 2
	kill -9 "$PID"
	expect_json '.ok == false and (.error.message | test("not ended"))' "$TMP/saved"
	expect_timeline "adds_up and .end == null and (.outages[0] | is_outage($FROM; $TO))" \
		"$TMP/saved"
	expect_exit 0 wirerate report "$TMP/saved" --html "$TMP/page"
	expect_match 'not ended.*outage +20.* for 1(\.[0-9]+)? s, lost 1[0-9]{2}.*when +20'
	expect_match 'Loss over time' "$(<"$TMP/page")"
}

test_outage_fails_a_mark_with_every_engine() {
	local engine

	for engine in copy qdisc xdp offload; do
		begin send eth0 --to eth1 --rate 200pps --time 4 --keep-going \
			--max-loss 0% --engine $engine
		pull_the_cable 2
		end 1
		expect_json '.outcome == "fail"'
		expect_timeline ".end == \"time\" and adds_up and (.outages | length == 1) and
			(.outages[0] | is_flap($FROM; $TO))"
	done
	expect_refusal 'direct.*cannot outlive' wirerate send eth0 --to eth1 \
		--keep-going --engine direct
}

# The wire is slowed, so that a flood is cheap.
test_flood_loses_what_it_would_have_sent() {
	set_wire 10
	begin send eth0 --to eth1 --size 1518 --time 5 --keep-going --link 10M
	pull_the_cable 2
	end 0
	expect_timeline '.end == "time" and adds_up and (.outages | length == 1) and
		(.rx.lost / .outages[0].seconds / (10e6 / 8 / 1538) | near(1; 0.05)) and
		.verdict.limit == "loss"'
}

test_cable_that_stays_out_with_no_receiver() {
	begin send eth0 --dst-mac "$MAC1" --rate 100pps --count 400 --keep-going
	pull_the_cable 5
	end 0
	expect_timeline '.end == "count" and .tx.frames + .tx.unsent == 400 and
		[.outages[] | .ongoing, .lost] == [true, .tx.unsent] and
		.verdict.limit == "loss" and all(.intervals[]; .lost == null)'
}

# Only the way out loses frames, on several queues and with a far host.
test_each_direction_has_its_own() {
	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	begin send eth0 --to far:eth1 --rsh "$TMP/rsh" --duplex --rate 1kpps \
		--time 3 --src 198.18.16.0/20 --xdp-recv
	fault 0.5 loss-ppm 1000000
	end 0
	expect_timeline "adds_up and all(.intervals[]; .latency_ns == null)"
	expect_json "$DEFS (.ports[0].outages | length == 1 and (.[0] | is_outage($FROM; $TO)))
		and .ports[1].outages == []"
}

test_lone_receiver_outlives_the_cable() {
	begin recv eth1 --time 9 --keep-going
	wirerate send eth0 --dst-mac "$MAC1" --rate 100pps --time 7 --keep-going &
	sleep 1
	pull_the_cable 4
	end 0
	expect_timeline ".end == \"time\" and adds_up and (.outages | length == 1) and
		(.outages[0] | is_flap($FROM; $TO)) and .rx.frames + .rx.lost == 700 and
		(spans(.lost) | placed($FROM; $TO; 1))"
}

test_commands_in_the_docs() {
	local words

	take_commands
	cd "$TMP"
	read -ra words <<<"${COMMANDS[0]/--rate 50% --time 8h/--rate 100pps --time 8}"
	begin "${words[@]:1}"
	pull_the_cable 5
	end 0
	read -ra words <<<"${COMMANDS[1]}"
	expect_exit 0 "${words[@]}"
	expect_match 'outage +20.* for 5.*no carrier.*when +20'
	expect_match 'Loss over time' "$(<night.html)"
}

# Frames are damaged before and after a flap, in both directions and with probes.
test_two_faults_at_once() {
	plant both crc-ppm 50000
	begin send eth0 --to eth1 --duplex --rate 200pps --time 4 --keep-going --probe
	pull_the_cable 2
	end 0
	expect_timeline ".end == \"time\" and adds_up and (.outages | length == 1) and
		(.outages[0] | is_flap($FROM; $TO)) and .rx.crc_errors > 0 and
		([.intervals[].crc_errors] | add) == .rx.crc_errors"
	expect_json '.probe.loaded.lost_percent | . > 45 and . < 65'
	# The probes' bad CRCs must not be taken for frames that were never sent.
	expect_port '.tx.unsent as $unsent | any(.verdict.evidence[];
		capture("1 outage took (?<n>[0-9]+) frames").n | tonumber >= $unsent)'
}

test_live_view() {
	plant eth0 corrupt-ppm 100000
	plant eth0 corrupt-offset 60
	expect_exit 1 wirerate send eth0 --to eth1 --rate 200pps --size 128 --time 2
	expect_match '[0-9]{2}:[0-9]{2}:[0-9]{2} lost [1-9].*corrupt [1-9].*p99.*jitter' "$ERR"
	expect_no_match $'[^\n]{80}'
}

cpu_ns() {
	local ns

	read -r ns _ <"/proc/$PID/schedstat"
	echo "$ns"
}

# This share of a CPU is also the most that it can add to the cost of each frame.
test_keeping_it_takes_a_thousandth_or_two_of_a_cpu() {
	local before ns

	begin send eth0 --to eth1 --rate 100pps --time 12
	before=$(cpu_ns)
	sleep 10
	ns=$(($(cpu_ns) - before))
	end 0
	note "$((ns / 10)) instructions an interval"
	expect_between "$ns" 1 20000000
}
