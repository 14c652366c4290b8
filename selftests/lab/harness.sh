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

GAPS='{"one": 1, "nil": null, "none": [], "items": [{"n": 1}, {}], "text": "a null b"}'

# Plain jq is the witness that each of these would pass.
test_a_clause_cannot_pass_on_null() {
	local clause all=true

	# shellcheck disable=SC2016 # jq expands its own variables
	for clause in '.x < 5' '.nil <= .one' '5 > .x' '.x >= .y' '.x != 3' \
		'.x == .y' '.x + 1 == 1' '.one + .x == 1' '.x | not' \
		'.x == 3 | not' '.x | length == 0' '.none | all(. > 0)' \
		'.none | all' 'all(.none[]; . > 0)' 'all(.x[]?; . > 0)' \
		'.items | all(.n < 2)' '[.x, 1] == [.y, 1]' '[.x, 1] != [2, 1]' \
		'[.nil, .x] == [null, .y]' '{x} == {x: .y}' '.x as $x | .y == $x' \
		'[.x, .y] | unique | length == 1' '[.items[].n] | add == 1' \
		'[.items[].n] | length == 2' '[.items[].n] | max == 1' \
		'.items | group_by(.x) | length == 1' '[.x] < [1]' '.text > 5' \
		'.x as $x | .y | IN($x)' '.x as $x | .y | contains($x)' \
		'[.items[] | select(.x)] == []' 'if .x then false else true end' \
		'.x | tostring | test("l")' '.x < 5 and .nil == null'; do
		run "$JQ" "$clause" <<<"$GAPS"
		expect_match 'strict: ' "$ERR"
		all+=" and ($clause)"
	done
	expect_equal "$(jq "$all" <<<"$GAPS")" true
	run_body 'run echo {}; expect_json ".x < 5"'
	expect_match 'strict: .*not ok 1 one'
}

test_a_clause_may_ask_for_null() {
	run echo "$GAPS"
	expect_json '.x == null and null == .nil and .one != null and
		(.one == null | not) and (.nil != null | not) and
		[.one, .x, [.nil]] == [1, null, [null]] and {x} == {x: null} and
		[.one, .x] != [2, null] and (.x | IN(1, null)) and
		has("nil") and (has("x") | not) and (.x // 0) < 5 and
		.none == [] and (.none | length) == 0 and
		.text == "a null b" and "\(.x) \" null" == "null \" null" and
		(if .one > 0 then true else false end)'
	expect_json '.items | all(.n // 1 | . == 1) and any(.n == null)'
}

test_json_prints_no_null() {
	# shellcheck disable=SC2016 # the inner suite expands it
	run_body 'run echo {}; expect_equal "$(json .a)" "$(json .b)"'
	expect_match 'strict: .*not ok 1 one'
}

test_assertions_that_are_switched_off_give_no_pass() {
	local body off=". ${SELFTESTS@Q}/common/unjudged.sh"

	for body in 'expect_json true' 'expect_between 1 1 1' 'expect_equal a b' \
		'expect_match a b' 'expect_exit 0 false'; do
		run_body "$off; $body"
		expect_match $'\nok 1 one # SKIP not judged'
	done
	run_body "$off; expect_equal a a; expect_no_match a a"
	expect_match 'not ok 1 one'
	run_body "$off; expect_exit 0 true; expect_no_match a b"
	expect_match $'\nok 1 one\n'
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
	expect_equal "$(tally 0 '' '1..2\nok 1 a\nok 2 b\n')" "2 0 0 0"
	expect_equal "$(tally 1 '' '1..2\nok 1 a\nnot ok 2 b\n')" "1 1 0 0"
	expect_equal "$(tally 0 '' '1..2\nok 1 a\n')" "1 1 0 0"
	expect_equal "$(tally 125 '' '1..1\nok 1 a\n')" "1 1 0 0"
	expect_equal "$(tally 0 '' '')" "0 1 0 0"
	expect_equal "$(tally 0 '' '1..1\nok 1 a # SKIP\n')" "0 0 1 0"
	expect_equal "$(tally 0 true '1..1\nok 1 a # SKIP\n')" "0 1 0 0"
	expect_equal "$(tally 0 true '1..2\nok 1 a # SKIP not judged\nok 2 b\n')" "1 0 0 1"
	expect_equal "$(tally 4 '' 'no such kernel\n')" "0 0 1 0"
	expect_equal "$(tally 4 true 'no such kernel\n')" "0 1 0 0"
}

test_scripts_quote_bad_input() {
	expect_exit 2 "$ROOT/scripts/lab" --nic ne2000 true
	expect_match "not 'ne2000'"
	expect_exit 2 "$ROOT/scripts/test" no-such-suite
	expect_match "'no-such-suite'"
	expect_exit 2 "$ROOT/scripts/test" raw:ramp
	expect_match "'raw' is a folder"
}

test_lab_refuses_speeds_and_cpus_that_cannot_work() {
	local value

	for value in 0 101 010 1.5 fast; do
		expect_exit 2 "$ROOT/scripts/lab" --nic 82598 --speed $value true
		expect_match "--speed takes a number from 1 to 100, not '$value'"
	done
	expect_exit 2 "$ROOT/scripts/lab" --speed 2 true
	expect_match "needs --nic 82598 or 82599, not 'e1000'"
	for value in 3 256 many; do
		expect_exit 2 "$ROOT/scripts/lab" --cpus 4 --max-cpus $value true
		expect_match "--max-cpus takes a number from 4 to 255, not '$value'"
	done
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

# A checkout whose one job, lint, counts its runs and does what $LINT says.
# shellcheck disable=SC2016 # that script expands it
make_checkout() {
	mkdir "$TMP/tree"
	cd "$TMP/tree"
	cp -r "$ROOT/scripts" "$ROOT/.gitignore" .
	printf '#!/bin/sh\n' >scripts/setup
	printf '#!/bin/sh\necho run >>../runs\n${LINT:-true}\n' >scripts/lint
	git init -q
	commit_all
}

commit_all() {
	git add -A
	git -c user.name=test -c user.email=test@wirerate.invalid commit -qm test --allow-empty
}

test_release_is_resumed_only_on_its_commit() {
	local release=(env -u BUILD scripts/test --release --resume lint)

	make_checkout
	LINT=false expect_exit 1 "${release[@]}"
	expect_exit 0 "${release[@]}"
	expect_exit 0 "${release[@]}"
	expect_match "of $(git rev-parse HEAD),.*"$'\n1 passed, 0 failed$' "$OUT"
	expect_equal "$(wc -l <../runs)" 2
	commit_all
	expect_exit 0 "${release[@]}"
	expect_equal "$(wc -l <../runs)" 3

	commit_all
	LINT='touch stray' expect_exit 1 "${release[@]}"
	expect_match 'the tree changed during the run'
	expect_exit 2 "${release[@]}"
	expect_match 'commit or remove.*stray'
	rm stray
	expect_exit 0 "${release[@]}"
	expect_equal "$(wc -l <../runs)" 5
}
