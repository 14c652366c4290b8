#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A PASS claims no more than was seen, and nothing that was seen speaks against it.
# Each case is a fault that one lucky trial would miss, and the model's counts are
# the judge. The link runs at 100 Mb/s with two queues. A hop is:
#
#   eth0 ------ eth1 [bridge] h0 ------ h1
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/plants.sh"

ALL=1000000
# For a fault that needs no time to show. The error test then lasts 0.9 s.
SHORT=(--time 30ms)
FILES=(--save result --html page --junit junit)

# Makes the saved result the last output, and holds every report to its outcome.
# Sets ANSWER to the first paragraph of the text, as one line.
# expect_reports OUTCOME
expect_reports() {
	local -A element=([fail]='<failure' [inconclusive]='<error')
	local words

	echo "$OUT" >text
	read -rd '' -a words <<<"${OUT%%$'\n\n'*}" || true
	ANSWER=${words[*]}
	echo "$(<result)" >"$TMP/stdout"
	expect_json ".outcome == \"$1\" and .ok == (.outcome == \"pass\")"
	expect_match "^${1^^}: " "$ANSWER"
	expect_match ">${1^^}<" "$(<page)"
	if [[ $1 == pass ]]; then
		expect_no_match '<failure|<error' "$(<junit)"
	else
		expect_match "${element[$1]}" "$(<junit)"
	fi
}

# judged OUTCOME ARGUMENT...: runs wirerate, with the model's counts from 0.
judged() {
	cd "$TMP"
	model_mark
	run wirerate "${@:2}" "${FILES[@]}"
	expect_reports "$1"
	expect_equal "$STATUS" "$([[ $1 == pass ]] && echo 0 || echo 1)"
}

# validate OUTCOME OPTION...: to $TO.
validate() {
	judged "$1" validate eth0 --to "${TO:-eth1}" --link 100M --size 1518 \
		--min-throughput 99% "${@:2}"
}

# plant_all PORT OPTION=VALUE...: with the same draws in every run.
plant_all() {
	local option

	for option in seed=1 "${@:2}"; do
		plant "$1" "${option%=*}" "${option#*=}"
	done
}

# expect_said REGEX: by the first paragraph, the page and JUnit.
expect_said() {
	expect_match "$1" "$ANSWER"
	expect_match "$1" "$(<page)"
	expect_match "$1" "$(<junit)"
}

# expect_check MARK FILTER: that mark was missed, and the filter holds for its check.
expect_check() {
	expect_json "any(.checks[]; .mark == \"$1\" and .outcome != \"pass\" and ($2))"
}

# expect_throughput PERCENT: never above it, and below by two of the error test's steps at most.
expect_throughput() {
	expect_json ".throughput[0].line_percent / ($1) | . > 0.95 and . < 1.003"
	expect_no_match 'The link is full' "$ANSWER"
}

# The far host is this one, in a process of its own.
use_far_host() {
	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	TO=far:eth1 FAR=(--rsh "$TMP/rsh")
}

# ---- Sound links ----

# Under --deep with the defaults. Every frame takes 12,304 bits of the wire.
test_sound_link_passes_with_its_bound() {
	local options=("${SHORT[@]}") seconds=0.9

	[[ -z ${TEST_DEEP:-} ]] || options=() seconds=30
	hits_start eth0
	validate pass "${options[@]}"
	hits_stop eth0
	expect_match 'No error in [0-9.e]+ bits each way: .* below [0-9.e-]+ at 95%' "$ANSWER"
	expect_json ".error_test | .errors == 0 and .queues == 2 and .left_out == [] and
		(.seconds / $seconds - 1 | fabs) < 0.02 and .quick == ($seconds < 30) and
		.forward.bits == 12304 * $(on_host jq -s 'map(.frames) | max' "$TMP/eth0.hits") and
		(.ber_below * .bits - 2.9957 | fabs) < 0.001 and .ber_below <= .ber_goal"
}

test_interrupt_keeps_the_bound() {
	cd "$TMP"
	interrupt_at 'error test.* below ' validate eth0 --to eth1 --link 100M --size 1518 \
		--min-throughput 99% "${SHORT[@]}" --tests both-ways --ber 1e-12 "${FILES[@]}"
	expect_reports inconclusive
	expect_match '[Ii]nterrupted.* No error in [0-9.e]+ bits each way: .* below ' "$ANSWER"
	expect_json '.error_test | .outcome == "inconclusive" and .errors == 0 and
		.seconds > 0.9 and (.bits / .seconds / 1e8 - 1 | fabs) < 0.02 and
		(.ber_below * .bits - 2.9957 | fabs) < 0.001'
}

# ---- Errors ----

# That is a bit error ratio of 3.3e-9, or one frame in three seconds.
test_rare_bad_crcs() {
	plant_all eth0 crc-ppm=40
	validate fail
	expect_said 'bit error ratio is above'
	expect_json ".error_test | .crc_errors == $(model_count eth0 crc-ppm) and
		.errors == .crc_errors and .ber_above > .ber_goal and .ber_above < 40e-6 / 12304"
	expect_no_match 'The link is full' "$ANSWER"
}

test_bad_crcs_only_in_runs_of_zeros() {
	plant_all eth0 crc-ppm=10000 only-zeros=256
	validate fail "${SHORT[@]}"
	expect_said 'bit error ratio is above'
	expect_json ".error_test | .crc_errors == $(model_count eth0 crc-ppm) and .crc_errors > 0"
	expect_no_match 'The link is full' "$ANSWER"
}

test_bad_crcs_on_the_way_back_from_a_far_host() {
	use_far_host
	validate pass "${SHORT[@]}" "${FAR[@]}"
	plant_all eth1 crc-ppm=10000 only-ones=256
	validate fail "${SHORT[@]}" "${FAR[@]}"
	expect_said 'errors in .* bits from (far:)?eth1 to eth0'
	expect_json ".error_test | .forward.errors == 0 and
		.reverse.crc_errors == $(model_count eth1 crc-ppm) and .errors > 0"
}

test_blackouts() {
	plant_all eth0 loss-ppm="$ALL" window-ms=50 period-ms=4000 offset-ms=3950
	validate fail
	expect_said 'bit error ratio is above'
	expect_json ".error_test.errors | . >= 350 and . <= $(model_count eth0 loss-ppm)"
	expect_no_match 'The link is full' "$ANSWER"
}

test_loss_only_while_both_ways_run() {
	plant_all eth0 loss-ppm=20000 only-duplex=1
	validate fail "${SHORT[@]}"
	expect_json ".throughput[0].at_line and .error_test.outcome == \"fail\" and
		(.error_test.errors | . > 0 and . <= $(model_count eth0 loss-ppm))"
	expect_no_match 'The link is full' "$ANSWER"
}

test_compare_with_loss_only_while_both_ways_run() {
	plant_all eth0 loss-ppm=20000 only-duplex=1
	judged fail compare eth0 --to eth1 --link 100M --time 0.3 --flows 2 --min-throughput 1%
	expect_check max-loss '.subject | test("both ways")'
	expect_json ".raw.ports[0].rx.lost == 0 and
		(.raw_both_ways.ports[0].rx.lost | . > 0 and . <= $(model_count eth0 loss-ppm))"
}

test_compare_with_bad_crcs() {
	plant_all eth0 crc-ppm=5000
	judged fail compare eth0 --to eth1 --link 100M --time 0.3 --flows 2 --min-throughput 90%
	expect_said 'bad CRC'
	expect_json ".raw.ports[0].rx.crc_errors | . > 0 and . <= $(model_count eth0 crc-ppm)"
}

# ---- Faults that fail at any rate ----

test_dead_transmit_queue() {
	plant_all eth0 loss-ppm="$ALL" only-tx-queues=2
	validate fail "${SHORT[@]}"
	expect_said 'none of the [0-9,]+ frames of transmit queue 1 of eth0'
	expect_check delivery ".value > 0 and .value <= $(model_count eth0 loss-ppm)"
}

test_duplicates() {
	plant_all eth0 duplicate-ppm=100000
	validate fail "${SHORT[@]}"
	expect_said 'arrived twice on eth1'
	# The model also doubles the few frames that teach a switch our address.
	expect_check duplicates "$(model_count eth0 duplicate-ppm) - .value | . >= 0 and . < 5"
}

# expect_damage KIND: in 1% of the frames.
expect_damage() {
	plant_all eth0 corrupt-ppm=10000 "corrupt-kind=$1"
	validate fail "${SHORT[@]}"
	expect_said 'arrived corrupt on eth1'
	expect_check integrity ".value > 0 and .value <= $(model_count eth0 corrupt-ppm)"
	expect_no_match 'The link is full' "$ANSWER"
}

test_swapped_blocks() {
	expect_damage blocks
}

test_changed_mac_address() {
	expect_damage mac
}

test_corruption_within_the_allowed_loss() {
	plant_all eth0 corrupt-ppm=500 corrupt-offset=300
	judged fail send eth0 --to eth1 --size 1518 --count 8000 --max-loss 1%
	expect_said 'arrived corrupt on eth1'
	expect_check integrity ".value == $(model_count eth0 corrupt-ppm)"
}

test_small_stream_that_is_wholly_dropped() {
	printf '%s\n' 'size = 1518' '[bulk]' 'rate = 3980pps' \
		'[voice]' 'rate = 20pps' 'dst-port = 5004' >"$TMP/profile"
	plant_all eth0 loss-ppm="$ALL" only-port=5004
	judged fail send eth0 --to eth1 --profile profile --time 0.5 --max-loss 1%
	expect_said 'none of the 10 frames of stream .{1,6}voice'
	expect_check delivery ".value == $(model_count eth0 loss-ppm)"
}

test_adapter_counts_fewer_than_were_sent() {
	plant_all eth0 unsent-ppm=10000
	cd "$TMP"
	model_mark
	expect_exit 1 wirerate send eth0 --dst-mac "$MAC1" --size 1518 --count 2000 "${FILES[@]}"
	expect_match '^The run failed' "$OUT"
	expect_no_match 'The link is full'
	expect_match '<failure[^>]*adapter counted only' "$(<junit)"
	expect_json ".ok == false and .verdict.limit == \"loss\" and
		(.ports[0].tx | .frames - .nic_frames == $(model_count eth0 unsent-ppm))" result
}

# ---- Rates that do not last ----

# tc counts 1,514 bytes for a frame that takes 1,538 on the wire.
test_policer_with_a_large_bucket() {
	stage_hop
	plant_filter h0 egress matchall action police rate 50mbit burst 10mb drop
	TO=h1 validate fail
	expect_throughput '50 * 1538 / 1514'
	expect_json '.verdict.limit == "slower-hop" and .error_test.outcome == "pass"'
}

# expect_heat DROPS: that ratio takes twice as long as the port needs to get hot.
expect_heat() {
	plant_all eth0 heat-ms=3500 heat-percent=50 "heat-drops=$1"
	validate fail --ber 4e-9
	(($(model_count eth0 heat-ms) > 0))
	expect_throughput 50
	expect_check min-throughput '.outcome == "fail" and (.subject | test("eth0 to eth1"))'
}

test_heat_holds_the_sender_back() {
	expect_heat 0
}

test_heat_drops_frames() {
	expect_heat 1
}

add_slow_hop() {
	stage_hop
	plant_qdisc h0 handle 1: tbf rate 50mbit burst 4k limit 100m
	TO=h1
}

# Half of the sources go first, so the least delay never grows.
test_queue_that_hides_the_overload() {
	add_slow_hop
	tc qdisc add dev h0 parent 1:1 handle 2: prio
	tc qdisc add dev h0 parent 2:2 pfifo limit 20000
	tc filter add dev h0 parent 2: protocol ip u32 match u8 0 1 at 15 flowid 2:1
	validate fail --time 100ms --tests both-ways
	expect_throughput '50 * 1538 / 1514'
}

test_fifo_that_fills_and_then_drains() {
	add_slow_hop
	tc qdisc add dev h0 parent 1:1 pfifo limit 20000
	validate fail --time 100ms --tests both-ways
	expect_throughput '50 * 1538 / 1514'
}

# ---- The right line ----

test_link_that_is_slower_than_its_ports() {
	judged inconclusive validate eth0 --to eth1 --size 1518 --min-throughput 99% \
		"${SHORT[@]}" --tests both-ways --ber 1e-6
	expect_said 'runs at only 100.0 Mb/s, where its ports advertise 10.00 Gb/s.*--link 100M'
	expect_json '.verdict.limit == "link" and
		any(.inspection.ports[].findings[]; .id == "slow-link")'
}

test_stated_speed_above_the_ports() {
	judged fail validate eth0 --to eth1 --size 1518 --link 10G --min-throughput 1Mbit \
		"${SHORT[@]}" --tests both-ways --ber 1e-6
	expect_said '100.0 Mb/s'
}

test_link_that_falls_in_mid_run() {
	defer wait_for has eth1 speed 100
	plant both link 10000 100
	wait_for has eth0 speed 10000
	wait_for has eth1 speed 10000
	plant_all eth0 fall-ms=500
	judged fail validate eth0 --to eth1 --size 1518 --min-throughput 50M "${SHORT[@]}"
	expect_equal "$(model_count eth0 fall-ms)" 1
	expect_said 'speed changed from 10.00 Gb/s to 100.0 Mb/s'
	expect_no_match 'The link is full' "$ANSWER"
}

# ---- What cannot be known ----

test_lone_receiver_whose_cable_goes_silent() {
	cd "$TMP"
	plant_all eth0 loss-ppm="$ALL" offset-ms=200
	model_mark
	start recv eth1 --time forever --max-loss 0% "${FILES[@]}"
	wait_for is_listening
	send eth0 --rate 1kpps --count 600
	stop_receiving 1
	expect_reports inconclusive
	expect_said 'silent for the last'
	expect_port ".rx.frames == 600 - $(model_count eth0 loss-ppm) and .rx.frames < 300"
}

test_latency_between_hosts_with_most_probes_lost() {
	use_far_host
	plant_all eth1 loss-ppm=700000
	validate inconclusive "${FAR[@]}" --one-way --tests latency --time 0.5 --ber 1e-7 \
		--max-latency 100ms
	expect_said 'of the probes got no answer'
	expect_json ".latency[0].probes_lost_percent > 50 and $(model_count eth1 loss-ppm) > 0"
}

QUICK=(sound_link_passes_with_its_bound bad_crcs_only_in_runs_of_zeros duplicates
	small_stream_that_is_wholly_dropped lone_receiver_whose_cable_goes_silent)
