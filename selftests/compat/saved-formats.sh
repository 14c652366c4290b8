#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What earlier releases saved must still open.
. "$(dirname "$0")/../lib.sh"

SAMPLES=("$SELFTESTS"/formats/*.json)

# Something of each sample's own, which its text and its page must show.
declare -A SHOWS=(
	[1.0-compare]='92.65 Mb/s'
	[1.0-import-pktgen]='size = 104'
	[1.0-inspect]=8086:10f9
	[1.0-limits]='14,880,952'
	[1.0-recv]='5.000 kpps'
	[1.0-refusal]='ports are eth0, eth1'
	[1.0-report]='6.720 Mb/s'
	[1.0-report-merge]='13.44 Mb/s'
	[1.0-send]='99.89 kpps'
	[1.0-send-streams]=voice
	[1.0-sockets]=127.0.0.1:5400
	[1.0-status]='958 frames'
	[1.0-tcp]='4.017 Gb/s'
	[1.0-tcp-sweep]='91.65 Mb/s'
	[1.0-validate]='807.2 kpps'
	[1.1-compare]='TCP, 2 flows'
	[1.1-import-pktgen]='ttl = 32'
	[1.1-inspect]=8086:10f9
	[1.1-limits]='14,880,952'
	[1.1-recv]='2.004 kpps'
	[1.1-refusal]='ports are eth0, eth1'
	[1.1-report]='What was different'
	[1.1-report-merge]='2.688 Mb/s'
	[1.1-send]='11.75 kpps'
	[1.1-send-streams]=voice
	[1.1-sockets]='95.9%'
	[1.1-status]='5,026 frames'
	[1.1-tcp-sweep]='751.8 Mb/s'
	[1.1-tcp]='allows 1 us'
	[1.1-validate]='An emulated adapter'
	[2.0-compare]='TCP, 2 flows'
	[2.0-import-pktgen]='size = 104'
	[2.0-inspect]=8086:10f9
	[2.0-limits]='14,880,952'
	[2.0-recv]='kpps'
	[2.0-refusal]='ports are eth0, eth1'
	[2.0-report]='Of 2 results'
	[2.0-report-merge]='2.688 Mb/s'
	[2.0-send]='11.75 kpps'
	[2.0-send-streams]=voice
	[2.0-sockets]=127.0.0.1:5301
	[2.0-status]='frames sent'
	[2.0-tcp]='at most 1 us'
	[2.0-tcp-sweep]='The limit at each point'
	[2.0-validate]='1.9e9 bits each way'
)

kept() {
	/usr/bin/python3 "$SELFTESTS/common/kept.py" "$@"
}

same_figures() {
	/usr/bin/python3 "$SELFTESTS/common/same_figures.py" "$@"
}

test_samples_fit_the_schema() {
	/usr/bin/python3 "$SELFTESTS/common/conform.py" "${SAMPLES[@]}"
}

test_samples_are_shown_as_text_and_as_a_page() {
	local file shows

	for file in "${SAMPLES[@]}"; do
		shows=${SHOWS[$(basename "$file" .json)]}
		expect_exit 0 wirerate report "$file" --verbose --html "$TMP/page.html"
		expect_match "$shows" "$OUT"
		expect_match "$shows" "$(<"$TMP/page.html")"
	done
}

test_text_and_page_hold_the_same_figures() {
	local file

	for file in "${SAMPLES[@]}"; do
		wirerate report "$file" --verbose --html "$TMP/page.html" >"$TMP/text"
		expect_exit 0 same_figures "$TMP/text" "$TMP/page.html"
	done
}

test_figure_that_only_one_has_is_noticed() {
	echo 'sent 5 kpps, unsent 12' >"$TMP/text"
	echo '<td>5 kpps</td><td>3 ms</td><figure>12</figure>' >"$TMP/page.html"
	expect_exit 1 same_figures "$TMP/text" "$TMP/page.html"
	expect_equal "$OUT" $'only in the text: 12\nonly in the page: 3 ms'
}

test_samples_keep_every_key_and_value() {
	expect_exit 0 wirerate report "${SAMPLES[@]}" --json
	kept "$TMP/stdout" "${SAMPLES[@]}"
}

test_lost_key_and_rounded_time_are_noticed() {
	echo '{"a": [{"b": null}], "ns": 1800000000000000001}' >"$TMP/saved"
	echo '{"results": [{"a": [{}], "ns": 1.8e18}]}' >"$TMP/report"
	expect_exit 1 kept "$TMP/report" "$TMP/saved"
	expect_match 'a\[0\].b is missing.*ns was'
}

# It is read whole before its port, which does not exist, is looked for.
test_saved_profile_is_read() {
	local file

	for file in "$SELFTESTS"/formats/*.conf; do
		expect_exit 2 wirerate send --profile "$file"
		expect_match "no .*'?absent0"
	done
}

test_schema_notices_a_wrong_result() {
	jq '.ports[0].tx.frames = "5"' "$SELFTESTS/formats/1.0-send.json" >"$TMP/bad"
	expect_exit 1 /usr/bin/python3 "$SELFTESTS/common/conform.py" "$TMP/bad"
}
