#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What CI reads: --csv, --junit, the pass marks of tcp, and --max-regression.
# shellcheck disable=SC2119 # the helpers' options are optional
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/loopback.sh"

SAMPLES=$SELFTESTS/formats
HOSTILE=$'a"b\',<c>&amp;]]>\n\tż'

read_back() {
	expect_exit 0 "$SELFTESTS/common/read_back.py" "$TMP/$1"
}

# changed SAMPLE FILTER: writes $TMP/changed.json.
changed() {
	jq --arg name "$HOSTILE" "$2" "$SAMPLES/$1.json" >"$TMP/changed.json"
}

# regress STATUS OUTCOME SAMPLE FILTER [MARK]
regress() {
	changed "$3" "$4"
	expect_exit "$1" wirerate report "$SAMPLES/$3.json" "$TMP/changed.json" \
		--max-regression "${5:-5%}" --json
	expect_equal "$(json .outcome)" "$2"
}

test_hostile_names_stay_text() {
	# shellcheck disable=SC2016 # jq expands it
	changed 1.1-send '.ports[0].dev = $name | .checks[0].subject = $name |
		.ports[0].driver = "=cmd|x" | .ports[0].rx.dev = "\u0001\uffff"'
	expect_exit 0 wirerate report "$TMP/changed.json" --note "$HOSTILE"$'\xff\e' \
		--csv "$TMP/a.csv" --junit "$TMP/a.xml"
	read_back a.csv
	expect_equal "$(json '.[0].dev')" "$HOSTILE"
	expect_equal "$(json '.[0].driver')" "'=cmd|x"
	read_back a.xml
	expect_equal "$(json '.[0].cases[0].name')" "max-loss $HOSTILE"
	expect_equal "$(json '.[1].properties.note')" "$HOSTILE??"
}

# csv_is SAMPLE ROWS KEY...: each key's column has what the JSON rows have.
csv_is() {
	local key

	expect_exit 0 wirerate report "$SAMPLES/$1.json" --csv "$TMP/a.csv"
	read_back a.csv
	for key in "${@:3}"; do
		expect_equal "$(json "map(.[\"$key\"] | tonumber? // .)")" \
			"$(json "$2 | map(.$key)" "$SAMPLES/$1.json")"
	done
}

# A result is read in chunks of 64 KiB, which here split a character.
test_text_beyond_ascii_is_read_strictly() {
	local text

	for text in ż{,x}; do
		jq --arg text "$text" '.note = $text + "ż\"€" * 30000' "$SAMPLES/1.1-tcp.json" >"$TMP/a.json"
		expect_exit 0 wirerate report "$TMP/a.json" --json
		expect_equal "$(json .results[0].note)" "$(json .note "$TMP/a.json")"
	done
	expect_exit 2 wirerate report - <<<$'{"schema": 1, "command": "stop",\n"note": "ż",}'
	expect_match 'not JSON.*line 2\)'
}

test_csv_has_the_rows_of_the_json() {
	csv_is 1.1-validate '.throughput + .reverse_throughput' direction size pps \
		wire_bps verdict.limit
	csv_is 1.1-compare .summary direction traffic bps ceiling_percent
	csv_is 1.1-send .ports dev tx.frames rx.lost rx.latency_ns.p99
	csv_is 1.0-tcp '[.tcp]' pattern goodput_bps
	csv_is 1.0-tcp-sweep .sweep.points value goodput_bps
}

test_csv_says_whose_rows_they_are() {
	changed 1.1-validate '.inspection.ports[0].adapter.serial = "S1"'
	expect_exit 0 wirerate report "$TMP/changed.json" --csv "$TMP/a.csv"
	read_back a.csv
	expect_json "all(.outcome == \"pass\" and .serial == \"S1\" and
		[.note, .mac] == $(json '[.note, .inspection.ports[0].mac]' "$TMP/changed.json"))"
}

# Each row: a sample, and a change that takes keys from its rows or adds some.
test_csv_always_has_the_same_columns() {
	local sample change

	while read -r sample change; do
		changed "$sample" "$change"
		wirerate report "$SAMPLES/$sample.json" --csv "$TMP/a.csv" >/dev/null
		wirerate report "$TMP/changed.json" --csv "$TMP/b.csv" >/dev/null
		expect_equal "$(head -n 1 "$TMP/b.csv")" "$(head -n 1 "$TMP/a.csv")"
		expect_between "$(wc -l <"$TMP/b.csv")" 2 20
	done <<-'END'
		1.1-validate (.throughput[], .reverse_throughput[]) |= {size, pps: 0}
		1.1-validate {schema, command, ok: false, error: {message: "no carrier"}}
		1.1-send .ports[0] += {outages_omitted: 1, tx: {unsent: 5}}
		1.1-send del(.ports[].rx)
		1.1-compare {schema, command, ok: false}
		1.1-tcp del(.tcp)
		1.1-tcp-sweep del(.sweep)
		1.1-sockets .sockets = []
	END
}

test_junit_has_reasons_times_and_names_that_differ() {
	changed 1.1-validate '.checks[0] += {outcome: "fail", message: "slow"} |
		.checks = [.checks[0], .checks[0]] | .outcome = "fail" | .elapsed_seconds = 3'
	expect_exit 0 wirerate report "$TMP/changed.json" "$SAMPLES/1.1-validate.json" --junit "$TMP/a.xml"
	read_back a.xml
	expect_json '(.[0] | .time == "3.000" and all(.cases[]; .body == "slow" and .time == "1.500")) and
		([.[].cases[] | [.classname, .name]] | length == (unique | length))'
	serve
	tcp --junit "$TMP/a.xml"
	read_back a.xml
	expect_json '.[0].cases[0].time | tonumber >= 0.2'
}

test_unknown_is_an_empty_cell() {
	expect_exit 0 wirerate report "$SAMPLES/1.0-send.json" --csv "$TMP/a.csv"
	read_back a.csv
	expect_json '.[0] | .["rx.corrupt"] == "" and .["rx.lost"] == "0"'
}

test_junit_has_a_case_for_each_mark_and_size() {
	changed 1.1-validate '.checks[0] += {outcome: "fail", message: "slow"} |
		.checks[1] += {outcome: "inconclusive", message: "busy"} | .outcome = "fail"'
	expect_exit 0 wirerate report "$TMP/changed.json" --junit "$TMP/a.xml"
	read_back a.xml
	expect_json ".[0] | [.failures, .errors] == [\"1\", \"1\"] and
		(.cases | length) == $(json '.checks | length' "$TMP/changed.json") and
		[.cases[:2][] | .state, .message] == [\"failure\", \"slow\", \"error\", \"busy\"]"
}

test_run_that_breaks_is_no_pass_in_junit() {
	free_port
	expect_exit 1 wirerate tcp 127.0.0.1 --port "$PORT" --junit "$TMP/a.xml"
	read_back a.xml
	expect_json '[.[0].cases[] | .name, .state] == ["run", "failure"]'
}

test_marks_of_tcp() {
	local to

	serve
	to=(wirerate tcp 127.0.0.1 --port "$PORT" --time 0.2 --json)
	tcp --link 1k --min-throughput 99% --max-latency 100s --junit "$TMP/a.xml"
	expect_json '.outcome == "pass" and .checks[1].value == .probe.loaded.latency_ns.p99'
	read_back a.xml
	expect_json '[.[0].cases[].name] == ["min-throughput TCP", "max-latency TCP"]'

	expect_exit 1 "${to[@]}" --pattern rr --max-latency 1ns
	expect_json '.outcome == "fail" and .checks[0].value == .tcp.latency_ns.p99'
	expect_exit 1 "${to[@]}" --min-throughput 1%
	expect_json '.outcome == "inconclusive" and (.error.message | test("--link"))'
	expect_exit 2 "${to[@]}" --max-latency 1s --iperf3
}

test_page_begins_with_the_answer_and_ends_with_the_method() {
	local page

	expect_exit 0 wirerate report "$SAMPLES/1.1-validate.json" --html "$TMP/a.html"
	expect_match $'^==[^\n]*\nPASS: '
	page=$(<"$TMP/a.html")
	expect_match '82599.*>PASS<.*<svg.*at least 99%.*Limit: link.*>[0-9.]+ Mb/s<.*<svg' "$page"
	expect_match '>MAC<.*>firmware<.*>slot<.*>kernel<.*>CPU model<' "$page"
	expect_match 'command</th><td>wirerate validate eth0 ' "$page"
}

test_command_line_can_be_pasted() {
	local words

	serve
	tcp --note "$HOSTILE" --save "$TMP/saved"
	expect_json '.options.time == "0.2"'
	eval "words=($(json .command_line))"
	expect_equal "${words[-3]}" "$HOSTILE"
}

test_two_results_share_their_plots() {
	changed 1.1-validate '.options.engine = "copy" | .options.note = "x" |
		.inspection.ports[1].firmware = "9.9"'
	expect_exit 0 wirerate report "$SAMPLES/1.1-validate.json" "$TMP/changed.json" \
		--json --html "$TMP/a.html"
	expect_json '[.differences[] | .name, .second] ==
		["--engine", "copy", "port 2: firmware", "9.9"]'
	expect_equal "$(grep -c '<figcaption>Throughput by frame size' "$TMP/a.html")" 1
	expect_match 'first: forward.*second: forward.*What was different' "$(<"$TMP/a.html")"
}

test_regression() {
	regress 0 pass 1.1-validate . 0%
	regress 0 pass 1.1-validate '.throughput[0].pps *= 0.96'
	regress 1 fail 1.1-validate '.throughput[0].pps *= 0.94'
	expect_match 'throughput, 64 bytes fell by 6.0%'
	regress 1 fail 1.1-validate '.reverse_throughput[-1].pps = 0'
	regress 1 fail 1.1-validate '.both_ways[0].throughput_pps *= 0.5'
	regress 1 fail 1.1-send '.ports[1].rx.pps *= 0.9'
	regress 1 fail 1.1-compare '.tcp_runs[5].tcp.goodput_bps *= 0.9'
	regress 1 fail 1.1-tcp '.tcp.transactions_per_second *= 0.9'
	regress 1 fail 1.0-tcp-sweep '.sweep.points[0].goodput_bps *= 0.9'
	regress 0 pass 1.0-tcp '.tcp.goodput_bps *= 2'
}

test_regression_names_the_worst_fall() {
	regress 1 fail 1.1-validate '.throughput[0].pps *= 0.9 | .reverse_throughput[0].pps *= 0.5'
	expect_json '.error.message | test("back, 64 bytes fell by 50.0%")'
	regress 1 fail 1.1-validate '.throughput[0].pps *= 0.9499'
	expect_json '.error.message | test("fell by 5.01%")'
}

test_junit_of_a_regression_agrees_with_the_exit_status() {
	changed 1.1-validate '.outcome = "fail" | .checks[0].outcome = "fail"'
	expect_exit 0 wirerate report "$TMP/changed.json"{,} --max-regression 2% --junit "$TMP/a.xml"
	expect_match '^PASS: No rate fell by more than 2%'
	expect_match '<testcase' "$(<"$TMP/a.xml")"
	expect_no_match '<(failure|error)' "$(<"$TMP/a.xml")"
}

test_burst_that_was_not_measured_is_not_compared() {
	local burst='.back_to_back = [{size: 64, frames: 100, valid: true, at_least: false}]'

	changed 1.1-validate "$burst"
	cp "$TMP/changed.json" "$TMP/first.json"
	expect_exit 0 wirerate report "$TMP"/{first,changed}.json
	expect_match 'burst, 64 bytes'
	changed 1.1-validate "$burst | .back_to_back[0].at_least = true"
	expect_exit 0 wirerate report "$TMP"/{first,changed}.json
	expect_no_match 'burst, 64 bytes'
}

test_answer_says_what_its_share_is() {
	local lossy='.outcome = null | .verdict += {limit: "loss", ceiling_bps: 1e8, delivered_percent: 99.98}'

	changed 1.1-send "$lossy"
	expect_exit 0 wirerate report "$TMP/changed.json"
	expect_match 'lost: 99.98% of 100.0 Mb/s arrived'
	changed 1.1-send "$lossy | del(.ports[].rx)"
	expect_exit 0 wirerate report "$TMP/changed.json"
	expect_match 'Mb/s was sent'
	changed 1.1-validate "$lossy"
	expect_exit 0 wirerate report "$TMP/changed.json"
	expect_match 'Mb/s is the highest rate'
}

test_regression_that_cannot_be_told() {
	regress 1 inconclusive 1.1-validate 'del(.reverse_throughput[0])'
	regress 1 inconclusive 1.1-validate '.method.max_loss_percent = 1'
	regress 1 inconclusive 1.0-tcp '.tcp.goodput_bps = null'
	regress 1 inconclusive 1.0-tcp '.tcp.pattern = "reverse"'
	regress 1 inconclusive 1.0-tcp '.ok = false'
	regress 1 inconclusive 1.0-send '.ports[0].tx.size_bytes = 128'
	regress 1 inconclusive 1.0-limits .
	regress 1 fail 1.1-validate 'del(.throughput[0]) | .throughput[0].pps = 1'
}

test_regression_needs_two_runs_that_ended_well() {
	local missed='.ok = false | .outcome = "fail" | .checks[0] += {outcome: "fail", message: "too slow"}'

	regress 0 pass 1.1-validate "$missed"' | .error.message = "too slow"'
	regress 1 inconclusive 1.1-validate "$missed"' | .error.message = "interrupted"'
	expect_exit 1 wirerate report "$TMP/changed.json" "$SAMPLES/1.1-validate.json" --max-regression 5%
	expect_match 'INCONCLUSIVE: the first run did not end well'
	regress 1 fail 1.1-validate '.trials[1].ports[0].rx.corrupt = 1'
	regress 1 fail 1.1-send '.ports[0].rx.corrupt = 1'
	regress 1 inconclusive 1.0-recv '.ports[0].rx.bytes *= 2'
	regress 1 inconclusive 1.1-compare '.raw.ports[0].tx.size_bytes = 64'
	regress 1 inconclusive 1.1-tcp '.tcp.settings.size_bytes += 1000'
}

# Every text, or every number, of each sample is replaced by one that is odd.
test_odd_results_give_sound_files() {
	local sample odd

	for sample in 1.1-{validate,compare,send,tcp} 1.0-tcp-sweep; do
		for odd in 'strings = null' 'numbers = null' 'numbers = -1e308'; do
			changed "$sample" "{schema, command} as \$head | (.. | ${odd/ =/) =} | . + \$head"
			run wirerate report "$TMP/changed.json"{,} --max-regression 1% --verbose \
				--csv "$TMP/a.csv" --junit "$TMP/a.xml" --html "$TMP/a.html"
			expect_between "$STATUS" 0 1
			expect_no_match '\(null\)' "$OUT$ERR$(<"$TMP/a.html")"
			read_back a.xml
			read_back a.csv
		done
	done
}

test_refusals_change_no_file() {
	local saved=$TMP/saved.json

	cp "$SAMPLES/1.0-tcp.json" "$saved"
	expect_exit 2 wirerate report "$saved" --csv "$TMP/./saved.json"
	expect_match 'would replace'
	expect_exit 2 wirerate send absent0 --pcap "$saved" --save "$saved"
	expect_match 'would replace'
	expect_exit 2 wirerate report "$saved" --csv "$TMP/new" --junit "$TMP/./new"
	expect_match 'its own file'
	expect_exit 2 wirerate report "$saved" --max-regression 1% --junit "$TMP/new"
	expect_match 'two results'
	expect_exit 2 wirerate report "$saved" "$SAMPLES/1.0-send.json" --max-regression 1%
	expect_match 'two of one command'
	expect_exit 2 wirerate report "$saved" --note "$(printf %4097s x)" --csv "$TMP/new"
	expect_match 'the most is 4096'
	[[ ! -e $TMP/new ]]
	cmp "$SAMPLES/1.0-tcp.json" "$saved"
}
