#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The harness must never turn a failure into a pass.
. "$(dirname "$0")/../lib.sh"

# Runs a suite with one case, whose body is the argument.
run_body() {
	mkdir -p "$TMP/folder"
	echo "folder/inner host" >"$TMP/suites"
	printf '. %q\ntest_one() {\n%s\n}\n' "$SELFTESTS/lib.sh" "$1" \
		>"$TMP/folder/inner.sh"
	run timeout 60 bash "$TMP/folder/inner.sh"
}

# tally STATUS CI TAP
tally() {
	printf '%b' "$3" >"$TMP/tap"
	awk -v status="$1" -v strict="$2" -v counts=/dev/stdout \
		-f "$ROOT/scripts/lib/tally.awk" "$TMP/tap" | tail -n 1
}

test_failures_fail() {
	local body

	# shellcheck disable=SC2016 # the inner suite expands them
	for body in false 'false | true' 'exit 4' 'expect_exit 0 false' \
		'expect_equal a b' 'expect_between 3 1 2' 'expect_match a b' \
		'expect_between "" 0 1' 'expect_no_match a a' ': "$(fail x)"' \
		'wait_for 0 false' 'run true; expect_json true' \
		'run echo {}; expect_json .a' 'run echo x; expect_json true' \
		'run echo 1 2; expect_json ". == 2"'; do
		run_body "$body; true"
		expect_match 'not ok 1 one'
		expect_equal "$STATUS" 1
	done
}

test_passes_pass() {
	run_body 'expect_exit 0 echo 1 2; expect_json ". > 0"; expect_match 2'
	expect_match $'\nok 1 one\n'
	expect_equal "$STATUS" 0
}

test_clean_up_follows_a_failure() {
	run_body 'defer echo first; defer echo "sec  ond"; false'
	expect_match $'inner.sh:3\n# sec  ond\n# first\n'
}

test_failure_waits_for_no_writer() {
	run_body 'expect_exit 0 false <(yes)'
	expect_match 'not ok 1 one'
}

test_broken_suite_fails() {
	run_body 'if'
	expect_match 'Bail out'
}

test_guest_suite_stays_off_the_host() {
	! in_guest || skip "needs the host"
	expect_exit 4 "$SELFTESTS/lab/guest.sh"
}

test_tally() {
	expect_equal "$(tally 0 '' '1..2\nok 1 a\nok 2 b\n')" "2 0 0"
	expect_equal "$(tally 1 '' '1..2\nok 1 a\nnot ok 2 b\n')" "1 1 0"
	expect_equal "$(tally 0 '' '1..2\nok 1 a\n')" "1 1 0"
	expect_equal "$(tally 125 '' '1..1\nok 1 a\n')" "1 1 0"
	expect_equal "$(tally 0 '' '')" "0 1 0"
	expect_equal "$(tally 0 '' '1..1\nok 1 a # SKIP\n')" "0 0 1"
	expect_equal "$(tally 0 true '1..1\nok 1 a # SKIP\n')" "0 1 0"
	expect_equal "$(tally 4 '' 'no such kernel\n')" "0 0 1"
	expect_equal "$(tally 4 true 'no such kernel\n')" "0 1 0"
}

test_scripts_quote_bad_input() {
	expect_exit 2 "$ROOT/scripts/lab" --nic ne2000 true
	expect_match "not 'ne2000'"
	expect_exit 2 "$ROOT/scripts/test" no-such-suite
	expect_match "'no-such-suite'"
	expect_exit 2 "$ROOT/scripts/test" raw:ramp
	expect_match "'raw' is a folder"
}

# No job's label holds the text, so nothing runs once the name is accepted.
test_a_folder_selects_its_suites() {
	local name

	for name in cli cli/ cli/usage; do
		expect_exit 2 "$ROOT/scripts/test" --only nothing "$name"
		expect_match 'selects no test'
	done
	for name in cl usage cli/us; do
		expect_exit 2 "$ROOT/scripts/test" --only nothing "$name"
		expect_match "no suite or folder '$name'"
	done
}
