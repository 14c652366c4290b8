#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "compare" on the model at 100 Mb/s, which an emulated CPU can fill.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/docs.sh"

compare() {
	expect_exit 0 wirerate compare eth0 --to eth1 --time 0.3 --flows 2 --json "$@"
}

# expect_limit LIMIT OPTION FIRST SECOND
expect_limit() {
	local value values=("$3")

	[[ ${TEST_DEEP:-} != 1 ]] || values+=("$4")
	for value in "${values[@]}"; do
		plant both "$2" "$value"
		compare
		expect_equal "$(json .verdict.limit)" "$1"
	done
}

test_healthy_link() {
	compare --link 100M --min-throughput 90% --max-latency 1s
	expect_json '.outcome == "pass" and (.checks | length) == 10'
	expect_json '.raw.arrived_percent > 99 and
		.verdict.limit == "link" and (.tcp_runs | length) == 6 and
		.raw_reverse.arrived_percent > 99 and
		(.raw.ports[0].tx.pps / (100e6 / 8 / 1538) - 1 | fabs) < 0.01 and
		(.tcp.goodput_bps / 94.148e6 - 1 | fabs) < 0.03 and
		(.rfc6349 | .path_mtu_bytes == 1500 and .efficiency_percent > 99 and
			(.transfer_time_ratio - 1 | fabs) < 0.03 and
			.buffer_delay_percent > 0)'
	expect_json '.probe.queue_on_this_host and
		[.tcp_runs[0, 4].probe | .queue, .added_ns > 1e6] == ["near", true, "far", true]'
}

test_bus() {
	expect_limit bus bus-mbps 40 70
}

test_marks_see_a_slow_way_back() {
	plant eth1 max-pps 3000
	expect_exit 1 wirerate compare eth0 --to eth1 --time 0.3 --flows 2 --json \
		--link 100M --min-throughput 90%
	expect_json '.outcome == "fail" and (.error.message | test("eth1 to eth0")) and
		[.checks[].outcome] == ["pass", "pass", "fail", "fail"]'
}

test_bus_that_carries_only_one_way() {
	expect_limit bus bus-mbps 130 160
	expect_json '.raw.verdict.limit == "link"'
}

test_adapter() {
	expect_limit adapter max-pps 3000 5000
}

test_loss_on_the_way_back() {
	plant eth1 loss-ppm 10000
	compare
	expect_json '.raw.verdict.limit == "link" and
		(.verdict | [.limit, .direction] == ["loss", "reverse"])'
}

# The wire is faster than this, so TCP reads above its ceiling and says so.
test_one_way_with_the_warnings_of_tcp() {
	compare --one-way --link 50M
	expect_json '.raw_reverse == null and .raw_both_ways == null and
		[.tcp_runs[].tcp.pattern] == ["stream", "stream"] and
		(.tcp_runs[0].warnings | length > 0) and
		.tcp_runs[0].warnings - .warnings == []'
}

test_interrupt_keeps_what_finished() {
	interrupt_at 'one flow, one way' compare eth0 --to eth1 --time 0.3 --json
	expect_json '.error.message == "interrupted" and .raw.ports[0].rx.frames > 0
		and (.tcp_runs | length) < 4 and .verdict.limit == "link"'
}

# They overlap, since TCP gets only what the frames leave of the line.
test_frames_and_tcp_share_one_loop() {
	expect_exit 0 together eth0 eth1
	tail -n 1 "$TMP/stdout" >"$TMP/run"
	expect_json '.ports[0].rx.lost == 0 and .tcp.ceiling_percent < 95 and
		(.ports[0].tx.line_percent + .tcp.ceiling_percent - 100 | fabs) < 4' "$TMP/run"
	jq -s '.[:-1] | map(has("ports"))' "$TMP/stdout" >"$TMP/kinds"
	expect_json 'length == 8 and (.[:2] | sort) == [false, true]' "$TMP/kinds"
}

# The far host is this one, through a command that counts its logins.
test_far_host_is_logged_in_to_once() {
	printf '#!/bin/sh\necho >>%s/logins; shift; exec "$@"\n' "$TMP" >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	expect_exit 0 wirerate compare eth0 --to far:eth1 --rsh "$TMP/rsh" \
		--one-way --time 0.1 --flows 2 --json
	expect_json '.raw.ports[0].rx.host == "far" and .tcp.goodput_bps > 0'
	expect_equal "$(wc -l <"$TMP/logins")" 1
}

test_refusals() {
	expect_refusal 'give --to' wirerate compare eth0
	expect_refusal eth9 wirerate compare eth0 --to eth9
}

test_host_without_a_name() {
	echo '(none)' >/proc/sys/kernel/hostname
	expect_exit 0 wirerate send eth0 --dst-mac "$MAC1" -n 1 --save "$TMP/saved"
	expect_json '.host.name == null' "$TMP/saved"
	expect_exit 0 wirerate inspect eth0
	expect_match $'^eth0\n'
}

# Runs the COMMANDS with short trials. Each must succeed, and show a rate.
run_shortened() {
	local command

	cd "$TMP"
	for command in "${COMMANDS[@]}"; do
		case $command in
		"wirerate inspect"* | "wirerate limits"* | "wirerate report"*) ;;
		*--min-throughput\ 90%*) command+=" --time 1" ;;
		"wirerate validate"*) command+=" --time 0.02 --tests latency" ;;
		*) command+=" --time 0.05" ;;
		esac
		# The model's ports advertise 10 Gb/s.
		[[ $command != *--min-throughput* || $command == *--link* ]] ||
			command+=" --link 100M"
		expect_exit 0 eval "$command"
		expect_match 'b/s|pps'
		wait_for has eth0 carrier 1
	done
}

test_readme_commands() {
	take_commands
	run_shortened
	[[ -s adapter.html ]]
}

test_tasks() {
	take_commands
	run_shortened
}

test_reports() {
	take_commands
	run_shortened
	[[ -s again.html && -s both.html && -s results.xml && -s results.csv ]]
}

# Each command of docs/recipes.md, shortened, must succeed and give a verdict.
test_recipes() {
	local words

	take_commands
	cd "$TMP"
	for words in "${COMMANDS[@]}"; do
		read -ra words <<<"$words"
		expect_exit 0 "${words[@]}" --time 0.05
		expect_match 'Limit: [a-z]'
	done
	[[ -s adapter.html && -s reused.json && -s fresh.json ]]
}

QUICK=(healthy_link bus readme_commands)
