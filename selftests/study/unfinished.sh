#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The files of a study that finds no link, or does not live to its end.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

test_no_carrier_is_a_failed_test() {
	local command began

	set_cable eth0 off
	defer wait_for has eth0 carrier 1
	defer set_cable eth0 on
	wait_for has eth1 carrier 0
	for command in validate compare send tcp; do
		echo PASS >"$TMP/a.xml"
		began=$SECONDS
		expect_exit 1 wirerate $command eth0 --to eth1 --json --junit "$TMP/a.xml" \
			--html "$TMP/a.html" --csv "$TMP/a.csv"
		expect_json '.outcome == "fail" and (.error.message | test("eth0 has no carrier"))'
		expect_match '<failure.*no carrier' "$(<"$TMP/a.xml")"
		expect_match '>FAIL<' "$(<"$TMP/a.html")"
		expect_match 'fail.*no carrier' "$(<"$TMP/a.csv")"
		[[ $command != @(validate|compare) ]] || ((SECONDS - began >= 20))
	done
}

test_carrier_that_comes_late_is_waited_for() {
	plant both link-up-ms 8000
	set_cable eth0 off
	set_cable eth0 on
	wait_for has eth0 carrier 0
	expect_exit 0 wirerate validate eth0 --to eth1 --size 1518 --time 50ms \
		--tests latency --one-way --no-xdp-recv --link 100M --min-throughput 99%
}

test_port_that_is_down_is_not_blamed_on_the_cable() {
	add_veth a
	ip link set a1 down
	expect_refusal 'a1 is down' wirerate validate a0 --to a1
}

# kill_at REGEX ARGUMENT...: when a line of stderr matches.
kill_at() {
	local lines line=''

	echo old >"$TMP/a.json"
	exec {lines}< <(exec wirerate "${@:2}" eth0 --to eth1 --save "$TMP/a.json" \
		--junit "$TMP/a.xml" 2>&1)
	until [[ $line =~ $1 ]]; do
		read -r -u "$lines" line || fail "it ended"
	done
	kill -KILL $!
	wait_for is_idle
	expect_equal "$(<"$TMP/a.json.prev")" old
	expect_json '.unfinished and .ok == false and .outcome == null' "$TMP/a.json"
	expect_match '<failure' "$(<"$TMP/a.xml")"
}

test_validate_saves_each_step() {
	kill_at '^step 3 ' validate --size 1518 --time 200ms --no-xdp-recv --min-throughput 99%
	expect_json '.throughput[0] | .at_line and .verdict.limit == "link"' "$TMP/a.json"
}

test_compare_saves_each_step() {
	kill_at '^3 of ' compare --time 200ms
	expect_json '.raw_reverse.verdict.limit == "link"' "$TMP/a.json"
}

test_file_that_is_a_mount_is_refused_before_the_run() {
	echo old >/run/outside.json
	: >/run/inside.json
	mount --bind /run/{outside,inside}.json
	defer umount /run/inside.json
	expect_refusal 'mounted by itself' wirerate send eth0 --to eth1 -n 1 --save /run/inside.json
	expect_equal "$(</run/outside.json)" old
}

test_far_login_that_fails_keeps_the_old_result_and_no_secret() {
	echo old >"$TMP/a.json"
	expect_exit 1 wirerate validate eth0 --to far:eth1 --rsh 'false -p SECRET ssh' \
		--save "$TMP/a.json" --html "$TMP/a.html" --junit "$TMP/a.xml"
	expect_equal "$(<"$TMP/a.json.prev")" old
	expect_no_match SECRET "$(cat "$TMP"/a.{json,html,xml})"
}

test_usage_error_touches_nothing() {
	local words

	echo old >"$TMP/a.json"
	for words in 'validate eth0' 'validate eth0 --to eth1 --one-way --min-duplex 9%' \
		'validate eth0 --to eth1 --ipv6 --size 64' 'send eth0 --duplex' \
		'send eth0 --to eth1 --ipv6 --size 64' 'send eth0 eth0 --to eth1'; do
		# shellcheck disable=SC2086 # several words
		expect_exit 2 wirerate $words --save "$TMP/a.json"
		expect_equal "$(<"$TMP/a.json")" old
	done
}

test_marks_need_their_units() {
	local row

	for row in 'send --min-throughput 99:99%' 'send --min-throughput 940:940M' \
		'send --max-latency 200:200us' 'send --max-jitter 1e-3:1e-3us' \
		'validate --max-latency 2m:2ms' 'tcp --max-latency 0.5:0.5ms' \
		'compare --link 1000:1000M' 'recv --link 10:10G' \
		'send --link 10000000000:10000000000bit'; do
		# shellcheck disable=SC2086 # several words
		expect_exit 2 wirerate ${row%:*} eth0
		expect_match "did you mean .*${row#*:}"
	done
}

QUICK=(usage_error_touches_nothing marks_need_their_units
	no_carrier_is_a_failed_test validate_saves_each_step
	far_login_that_fails_keeps_the_old_result_and_no_secret)
