#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The README's commands exactly as they are written, in the lab that a plain
# scripts/lab gives.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/docs.sh"

test_readme_as_written() {
	local words commands

	mapfile -t commands < <(commands_in README.md | grep '^wirerate ')
	expect_between ${#commands[@]} 3 20
	cd "$TMP"
	for words in "${commands[@]}"; do
		read -ra words <<<"$words"
		expect_exit 0 "${words[@]}"
		expect_match 'b/s|pps'
	done
	expect_match '<h2>Limit: ' "$(<adapter.html)"
}
