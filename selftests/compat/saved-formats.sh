#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What earlier releases saved must still open.
. "$(dirname "$0")/../lib.sh"

test_saved_formats_still_open() {
	local file

	/usr/bin/python3 "$SELFTESTS/common/conform.py" "$SELFTESTS"/formats/*.json
	for file in "$SELFTESTS"/formats/*.json; do
		expect_exit 0 wirerate report "$file" --html "$TMP/page.html"
		expect_match '[0-9] [kMG]?(b/s|pps)'
	done
	# It is read whole before its port, which does not exist, is looked for.
	expect_exit 2 wirerate send --profile "$SELFTESTS/formats/1.0-streams.conf"
	expect_match "no .*'?absent0"
}

test_schema_notices_a_wrong_result() {
	jq '.ports[0].tx.frames = "5"' "$SELFTESTS/formats/1.0-send.json" >"$TMP/bad"
	expect_exit 1 /usr/bin/python3 "$SELFTESTS/common/conform.py" "$TMP/bad"
}
