#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every command that the README and the recipes show is run by some case.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/docs.sh"

test_every_documented_command_is_run() {
	local file command runner

	for file in "${DOCS[@]}"; do
		while read -r command; do
			runner=$(runner_of "$file" "$command")
			[[ $runner ]] ||
				fail "no test runs '$command' of $file; see common/docs.sh"
			grep -q "^${runner%:*}\s" "$SELFTESTS/suites"
			sed -n "/^test_${runner#*:}()/,/^}/p" "$SELFTESTS/${runner%:*}.sh" |
				grep take_commands >/dev/null || fail "$runner does not take its commands"
		done < <(commands_in "$file")
	done
}

test_ci_runs_the_tests() {
	take_commands
	expect_match "exec .*/${COMMANDS[*]}\"\$" "$(<.ci/run)"
}

test_demo() {
	take_commands
	expect_exit 0 "${COMMANDS[@]}"
	expect_match '100.0% of the line.*PASS.*100.0% of 10.00 Gb/s.*Limit: bus'
}

test_lab_example() {
	take_commands
	# shellcheck disable=SC2086 # several words
	expect_exit 0 ${COMMANDS[0]}
	expect_match 'PASS.*eth0 to eth1\s+64 +100.0% +14.88 Mpps.*eth1 to eth0\s+64 +100.0% +14.88 Mpps'
}

QUICK=(every_documented_command_is_run ci_runs_the_tests)
