#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a result says by default, what it keeps for --verbose, and how its page begins.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/loopback.sh"

SAMPLES=$SELFTESTS/formats

# show SAMPLE FILTER OPTION...: leaves the page in PAGE.
show() {
	jq "$2" "$SAMPLES/$1.json" >"$TMP/changed.json"
	expect_exit 0 wirerate report "$TMP/changed.json" --html "$TMP/page" "${@:3}"
	PAGE=$(<"$TMP/page")
}

count() {
	grep -oi -- "$1" <<<"${2:-$OUT}" | wc -l
}

test_sound_card_fits_in_fifty_lines() {
	show 2.0-validate .
	expect_between "$(wc -l <<<"$OUT")" 20 50
	expect_match '^==[^=]*PASS: .*Throughput.*both ways at once.*Latency.*Error test' "$OUT"
	expect_no_match ' 0\.0%|Integrity|dst-mac|firmware' "$OUT"
	show 2.0-validate . --verbose
	expect_match 'dst-mac.*Integrity.* 0\.0%.*firmware' "$OUT"
}

test_what_is_wrong_needs_no_verbose() {
	local change shows

	while IFS='|' read -r change shows; do
		show 2.0-validate "$change"
		expect_match "$shows" "$OUT"
	done <<-'END'
		.reverse_loss[1].lost_percent = 1.5|Loss by rate.*eth1 to eth0.* 1\.5%
		.loss[0].lost_percent = null|Loss by rate.  bytes
		.loss[0].valid = false|invalid: sent below
		.reverse_integrity[0].corrupt = 77|Integrity.* 77
		.integrity[0].crc_errors = 78|Integrity.* 78
		.back_to_back[0] += {at_least: false, frames: 79}|longest burst.* 79
		.both_ways[0].reverse_lost_percent = 8|What arrives.* 8\.0%
		.both_ways_sender_alone[0].verdict.limit = "adapter"|Each sender alone: what.*adapter
		.options.tests = "queues"|Scaling by queue
		.duplicate_frames = 81|duplicates 81
		.reordered_frames = 82|reordered 82
		.verdict += {limit: "bus", evidence: ["seen"]}|because +seen
	END
}

test_outcome_and_findings_are_said_once() {
	show 2.0-validate '.inspection.ports[].findings = [{message: "cramped", advice: "move it"}] |
		.inspection.ports[1].findings += [{message: "hot", advice: "cool it"}]' --verbose
	expect_match 'eth0, eth1: cramped.*eth1: hot' "$OUT"
	expect_equal "$(count cramped) $(count cramped "$PAGE") $(count 'PASS:\|Outcome:')" '1 1 1'

	serve
	set -- wirerate tcp 127.0.0.1 --port "$PORT" --time 1 --pattern rr --max-latency 1ns
	expect_equal "$(count 'allows 1 ns' "$("$@" 2>&1 | xargs -0 echo | tr -s '\n ' ' ')")" 1
	# A script that keeps the two apart still finds the reason on stderr.
	expect_exit 1 "$@"
	expect_match 'wirerate: .*--max-latency allows 1 ns' "$ERR"
}

test_page_has_one_answer_in_words() {
	local box

	show 2.0-validate '.ok = false | .outcome = "fail" |
		.checks[0] += {outcome: "fail", value: 80,
			message: "it gets 80%, and --min-throughput asks for 99%; the limit is bus; try --time 2"} |
		.error.message = .checks[0].message | .verdict += {limit: "bus", delivered_percent: 56}'
	box=$(grep "class='answer" <<<"$PAGE")
	expect_equal "$(wc -l <<<"$box") $(count 'it gets 80%' "$PAGE")" '1 1'
	expect_match 'FAIL.*80%, and the pass mark asks for 99%.*bus is the limit' "$box"
	expect_no_match '56|--|limit is bus' "$box"
	expect_match 'Advice:</b> try --time 2' "$PAGE"
}

test_plot_that_answers_comes_first() {
	local sample first

	while read -r sample first; do
		show "$sample" .
		expect_match "<figcaption>$first" "${PAGE%%<h[23]>*}"
	done <<-'END'
		1.1-validate Throughput as a share of the line</figcaption>.<svg
		2.0-validate Throughput as a share of the line.*eth1 to eth0
		1.1-compare What arrived.*raw frames, forward.*TCP, 1 flow, forward
		1.1-tcp-sweep TCP sweep
		2.0-send Frames over time
	END
	show 2.0-validate .
	expect_no_match '<svg[^/]*Throughput|<rect' "$PAGE"
}

test_plots_over_time_have_the_times_of_day() {
	export TZ=UTC
	show 2.0-send '.ports[0].intervals = [range(5) as $i |
		{unix_ns: (36e12 + $i * 2e12), seconds: 2000, sent: 1}]'
	expect_match '>10:00:00</text>.*>11:06:40</text>' "$PAGE"
}

test_every_cell_has_its_title_for_a_phone() {
	show 1.1-compare .
	expect_match "class='figures many'.*data-title='limited by'>link<" "$PAGE"
}
