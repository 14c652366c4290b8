#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Several results in one table: as text, a page, CSV and JUnit.
. "$(dirname "$0")/../lib.sh"

SAMPLES=$SELFTESTS/formats

read_back() {
	expect_exit 0 "$SELFTESTS/common/read_back.py" "$1"
}

# card NAME OUTCOME: the way back is slower at 64 bytes, and the way out at 1518.
card() {
	local file=$1

	jq -n --arg name "$1" --argjson outcome "$2" '{schema: 1, command: "validate",
		ok: ($outcome == "pass" or $outcome == null), outcome: $outcome,
		note: "<b>\($name)", elapsed_seconds: 12.5,
		inspection: {ports: [{dev: "eth0", mac: "02:00:00:00:00:01",
			adapter: {name: "CX4", serial: "S-\($name)"}}]},
		throughput: [{pps: 14e6, wire_bps: 9.4e9}, {pps: 8e5, wire_bps: 9.8e9}],
		reverse_throughput: [{pps: 13e6, wire_bps: 8.7e9}, {pps: 8.1e5, wire_bps: 9.9e9}],
		error_test: {ber_below: 1e-12},
		verdict: {limit: "bus", ceiling_bps: 1e10, delivered_percent: 87}} |
		if .ok then . else .error.message = "\($name) is too slow" end' >"$file"
}

cards() {
	cd "$TMP"
	card a '"pass"' && card b '"pass"' && card c '"pass"'
	card bad '"fail"' && card doubt '"inconclusive"' && card bare null
}

test_one_table_under_the_worst_outcome() {
	cards
	expect_exit 0 wirerate report a b c
	expect_match '^PASS: Of 3 results, 3 passed' "$OUT"
	expect_match $'\n +b +pass +13.00 Mpps +9.800 Gb/s +87.0% +1e-12 +bus +S-b +<b>b +CX4\n' "$OUT"
	expect_between "$(wc -l <<<"$OUT")" 5 25
	expect_exit 0 wirerate report a doubt bad b --html page
	expect_match '^FAIL: .*1 inconclusive, 1 failed.*bad: bad is too slow' "$OUT"
	expect_match '<strong>FAIL</strong>.*>S-bad<.*bad is too slow' "$(<page)"
	expect_no_match '>PASS<|<b>bad is|><b>a' "$(<page)"
	expect_exit 0 wirerate report a bad
	expect_match '^FAIL: .*Side by side' "$OUT"
	expect_exit 0 wirerate report a b bare
	expect_match '^INCONCLUSIVE: .*1 with no pass marks' "$OUT"
	expect_no_match 'Note: ' "$OUT"
	expect_exit 0 wirerate report a b c --verbose
	expect_match 'Note: <b>a.*Note: <b>b.*Note: <b>c' "$OUT"
}

test_run_that_broke_off_or_was_killed_fails_the_batch() {
	cards
	jq '.ok = false | .unfinished = true' bare >killed
	expect_exit 0 wirerate report a b killed
	expect_match '^FAIL: ' "$OUT"
}

test_saved_report_stands_for_its_results() {
	cards
	wirerate report a bad c --json >all
	expect_json '.worst_outcome == "fail"' "$TMP/all"
	wirerate report bad --json >one
	expect_exit 0 wirerate report a b all
	expect_match '^FAIL: ' "$OUT"
	expect_exit 0 wirerate report a one
	expect_match '^FAIL: ' "$OUT"
}

test_copies_and_unlike_marks_are_named() {
	local good=$SAMPLES/2.0-validate.json

	cd "$TMP"
	jq '.date = "later"' "$good" >b
	jq '.date = "last" | .options["min-throughput"] = "10%"' "$good" >c
	expect_exit 0 wirerate report "$good" b --json
	expect_json '.warnings == null'
	expect_exit 0 wirerate report "$good" b c ./b
	expect_match "marks differ.*99%.*'c' has.*10%.*'./b' is the same run as 'b'" "$ERR"
}

test_page_without_a_name_replaces_no_result() {
	cards
	cp a a.json
	expect_exit 2 wirerate report --html a.json b c
	expect_match "'a.json' would replace a saved result"
	cmp a a.json
	expect_exit 2 wirerate report --csv a b c
	expect_match "'a' would replace a saved result"
	cmp a a.json
}

test_files_have_the_same_table() {
	cards
	expect_exit 0 wirerate report a doubt bad a bare --csv all.csv --junit all.xml
	read_back "$TMP/all.csv"
	expect_json 'map(.outcome) == ["pass", "inconclusive", "fail", "pass", ""] and
		(.[2] | [.note, .serial, .mac, .adapter, .pps, .bps, .ber_below, .limit, .error] ==
		["<b>bad", "S-bad", "02:00:00:00:00:01", "CX4", "13000000", "9800000000", "1e-12",
		"bus", "bad is too slow"])'
	read_back "$TMP/all.xml"
	expect_json 'length == 1 and (.[0] | .time == "62.500" and
		[.cases[].state] == ["pass", "error", "failure", "pass", "error"] and
		([.cases[].name] | unique | length) == 5 and
		(.cases[2] | .body == "bad is too slow" and .time == "12.500" and
		(.output | test("CX4.*S-bad.*13.00 Mpps.*9.800 Gb/s.*87.0%.*1e-12.*bus"))))'
}

test_junit_is_no_greener_than_the_text() {
	local files

	cards
	for files in 'a bare' 'bare a b --verbose'; do
		read -ra files <<<"$files"
		expect_exit 0 wirerate report "${files[@]}" --junit all.xml
		expect_match '^INCONCLUSIVE'
		read_back "$TMP/all.xml"
		expect_json '[.[].cases[] | select(.state != "pass") | [.state, .body]] ==
			[["error", "it has no pass marks"]]'
	done
	expect_exit 0 wirerate report bare bare --junit all.xml
	read_back "$TMP/all.xml"
	expect_json '[.[].cases[].state] == ["pass", "pass"]'
}

# With --json the results are read whole.
test_skimmed_results_give_the_rows_of_whole_ones() {
	local odd=$'{[\\"]}\\\\' files=("$SAMPLES"/*.json "$TMP"/{odd,packed}.json)

	# Such text also straddles the pieces in which a file is read.
	jq --arg odd "$odd" '.note = $odd | .trials[0].warnings = [$odd * 40000]' \
		"$SAMPLES/1.1-validate.json" >"$TMP/odd.json"
	jq -c . "$TMP/odd.json" >"$TMP/packed.json"
	expect_exit 0 wirerate report "${files[@]}" --csv "$TMP/whole.csv" --json
	expect_equal "$(json '.batch[-1].note')" "$odd"
	expect_exit 0 wirerate report "${files[@]}" --csv "$TMP/skimmed.csv"
	diff "$TMP"/{whole,skimmed}.csv
}

test_damaged_file_stops_the_batch() {
	local good=$SAMPLES/1.1-validate.json

	head -c 30000 "$good" >"$TMP/cut"
	expect_exit 2 wirerate report "$good" "$good" "$TMP/cut" --csv "$TMP/a.csv"
	expect_match "cut': it is truncated"
	[[ ! -e $TMP/a.csv ]]
	jq . "$good" | sed '$s/}/,}/' >"$TMP/comma"
	expect_exit 2 wirerate report "$good" "$TMP/comma" "$good"
	expect_match "not JSON.*line $(wc -l <"$TMP/comma")\)"
}

# Together they are far above the size that a report can hold whole.
test_thousand_results() {
	local files

	jq '.trials += .trials + .trials' "$SAMPLES/1.1-validate.json" >"$TMP/card"
	expect_between "$(stat -c %s "$TMP/card")" 150000 1000000
	mapfile -t files < <(yes "$TMP/card" | head -n 1000)
	expect_exit 0 wirerate report "${files[@]}"
	expect_match '^PASS: Of 1000 results, 1000 passed' "$OUT"
}
