#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report, --html, and the commands that need no module.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/loopback.sh"

# sent FILE HOST START_NS WIRE_BPS: a result of send, cut down.
sent() {
	jq -n --arg host "$2" --argjson bps "$4" '{schema: 1, command: "send",
		ok: true, host: {name: $host}, start_unix_ns: "START",
		ports: [{dev: $host, link_bps: 1e9, tx: {frames: 1000, seconds: 1,
		pps: ($bps / 672), wire_bps: $bps}, rx: {dev: $host, lost: 3,
		latency_ns: {p50: 1, p99: 2}}}],
		verdict: {limit: $host, evidence: [$host], advice: [$host]},
		warnings: [$host], inspection: {ports: [{dev: $host,
		findings: [{message: $host, advice: $host}]}]}}' |
		sed "s/\"START\"/$3/" >"$TMP/$1"
}

# Prints the elements and attributes that a parser finds in a page.
markup_of() {
	python3 - "$1" <<-'END'
		import html.parser, sys
		class Page(html.parser.HTMLParser):
		    def handle_starttag(self, tag, attrs):
		        print(tag, *(name for name, _ in attrs))
		Page().feed(open(sys.argv[1], errors="replace").read())
	END
}

refused() {
	expect_exit 2 wirerate "${@:2}"
	expect_match "$1"
}

test_saved_result_reads_as_it_did() {
	local fresh

	serve
	expect_exit 0 wirerate tcp 127.0.0.1 --port "$PORT" --time 0.3 \
		--interval 0.1 --save "$TMP/tcp.json" --html "$TMP/tcp.html"
	fresh=$OUT
	expect_exit 0 wirerate report "$TMP/tcp.json"
	[[ $OUT == *"$fresh"* ]] || fail "the report differs from: $fresh"
	expect_match 'TCP over time.*<polyline.*Load per core.*<rect' \
		"$(<"$TMP/tcp.html")"
	expect_no_match 'script|src|href' "$(markup_of "$TMP/tcp.html")"

	jq '.host.name = "other"' "$TMP/tcp.json" >"$TMP/other.json"
	expect_exit 0 wirerate report --merge "$TMP"/{tcp,other}.json --json
	expect_json ".merged | .fairness == 1 and
		.tcp.bytes == 2 * $(json .tcp.bytes "$TMP/tcp.json")"
}

test_hostile_names_stay_text() {
	local name=$'</pre></svg><script>x</script><img src=x \'onload=\'x">\e[2J'

	sent plain.json plain 1 1e8
	sent hostile.json "$name" 1 1e8
	expect_exit 0 wirerate report "$TMP/plain.json"{,} --verbose --html "$TMP/plain.html"
	expect_exit 0 wirerate report "$TMP/hostile.json"{,} --verbose --html "$TMP/hostile.html"
	expect_no_match $'\e'
	expect_equal "$(markup_of "$TMP/hostile.html")" \
		"$(markup_of "$TMP/plain.html")"
	expect_match '&#60;script&#62;' "$(<"$TMP/hostile.html")"
}

test_two_results_side_by_side() {
	sent a.json a 1 4e8
	sent b.json b 1 5e8
	expect_exit 0 wirerate report "$TMP"/[ab].json --html "$TMP/page.html"
	expect_match 'sent, port 1 +595.2 kpps +744.0 kpps +\+25.0%'
	expect_between "$(wc -l <<<"$OUT")" 10 25
	expect_no_match 'Limit:' "$OUT$(<"$TMP/page.html")"
	expect_exit 0 wirerate report "$TMP"/[ab].json --verbose --html "$TMP/page.html"
	expect_equal "$(markup_of "$TMP/page.html" | grep -c '^section')" 2
}

test_the_page_lists_what_the_text_cuts_short() {
	jq -n '{schema: 1, command: "recv", ok: true,
		ports: [{dev: "a", outages: [range(12) | {lost: 7}]}]}' >"$TMP/a.json"
	jq -n '{schema: 1, command: "sockets", ok: true,
		sockets: [range(22) | {goodput_bps: 1}]}' >"$TMP/b.json"
	expect_exit 0 wirerate report "$TMP/a.json" --html "$TMP/page.html"
	expect_match 'and 2 more'
	expect_equal "$(grep -c '<th>outage<' "$TMP/page.html")" 12
	expect_exit 0 wirerate report "$TMP/b.json" --html "$TMP/page.html"
	expect_match '--verbose lists all'
	expect_equal "$(grep -c '<th>peer<' "$TMP/page.html")" 22
}

test_merge_adds_up() {
	sent a.json a 1800000000000000001 1e8
	sent b.json b 1800000000000000004 2e8
	sent c.json c 1800000000000000002 3e8
	expect_exit 0 wirerate report --merge "$TMP"/[abc].json --json
	expect_json '.warnings == null and (.merged | .tx.frames == 3000 and
		.tx.wire_bps == 6e8 and .rx.lost == 9 and .rx.frames == null and
		.start_skew_ns == 3 and (.fairness - 36 / 42 | fabs) < 1e-9)'

	wirerate limits --json >"$TMP/limits.json"
	refused 'each kind by itself' report --merge "$TMP"/{a,limits}.json
	refused 'send, recv or tcp' report --merge "$TMP/limits.json"
}

test_merge_refuses_what_does_not_add_up() {
	sent a.json a 1800000000000000001 1e8
	sent b.json b 1800000000000000001 1e8
	sent late.json c 1800000005000000001 1e8
	cp "$TMP/a.json" "$TMP/copy.json"
	refused 'same run' report --merge "$TMP"/{a,a}.json
	refused 'copy.json. is the same run as .*a.json' report --merge "$TMP"/{a,b,copy}.json
	refused 'not run at the same time' report --merge "$TMP"/{a,late}.json
	jq '.host.name = "b" | .tcp.pattern = "stream"' "$SELFTESTS/formats/1.1-tcp.json" >"$TMP/b.json"
	refused 'pattern rr, and .* stream' report --merge "$SELFTESTS/formats/1.1-tcp.json" "$TMP/b.json"
	refused 'is a sweep' report --merge "$SELFTESTS/formats/1.0-tcp-sweep.json"
}

test_rates_of_runs_that_overlap_in_part_are_unknown() {
	sent a.json a 1800000000000000001 1e8
	sent b.json b 1800000000500000001 1e8
	expect_exit 0 wirerate report --merge "$TMP"/{a,b}.json --json
	expect_json '(.merged.tx | .frames == 2000 and .pps == null and .wire_bps == null) and
		(.warnings[0] | test("50.0%"))'
}

test_merge_has_its_figures_in_every_format() {
	local host

	for host in a b; do
		jq --arg host $host '.host.name = $host | .tcp += {reverse_goodput_bps: 21e6,
			transactions_per_second: 617}' "$SELFTESTS/formats/1.1-tcp.json" >"$TMP/$host.json"
	done
	expect_exit 0 wirerate report --merge "$TMP"/{a,b}.json --csv "$TMP/a.csv" --html "$TMP/a.html"
	expect_match '42.00 Mb/s.*1,234 transactions'
	expect_match '42.00 Mb/s.*1,234 transactions' "$(<"$TMP/a.html")"
	expect_match ',42000000,1234,' "$(<"$TMP/a.csv")"
}

# saved_as KIND: converts stdin as an editor or a shell would.
saved_as() {
	case $1 in
	mark) printf '\xef\xbb\xbf' && cat ;;
	powershell) printf '\xff\xfe' && sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16LE ;;
	big-endian) printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE ;;
	old-mac) tr '\n' '\r' ;;
	esac
}

# The result is longer than any buffer on its way.
# shellcheck disable=SC1112 # curly quotes are among its inputs
test_files_read_alike_however_they_were_saved() {
	local kind result script

	printf '# café\npgset "count 7"\npgset "ratep 5"\n' >"$TMP/script"
	result=$(wirerate report - --json <"$SELFTESTS/formats/1.0-compare.json")
	script=$(wirerate import-pktgen "$TMP/script")
	for kind in mark powershell big-endian old-mac; do
		saved_as $kind <"$SELFTESTS/formats/1.0-compare.json" >"$TMP/saved"
		expect_exit 0 wirerate report - --json <"$TMP/saved"
		expect_equal "$OUT" "$result"
		expect_exit 0 wirerate import-pktgen <(saved_as $kind <"$TMP/script")
		expect_equal "$OUT" "$script"
		refused "no port 'absént0'" send --profile \
			<(printf 'to = absent1\ndev = absént0\n' | saved_as $kind)
	done
	refused "no port 'absent0'" send --profile \
		<(printf 'to = ‘absent1’\ndev\xe2\x80\x8b = “absent0”\n')
	refused "no port 'bob’s'" send --profile <(printf 'to = absent1\ndev = bob’s\n')
}

test_a_whole_number_may_have_a_point() {
	local saved=$SELFTESTS/formats/1.0-tcp.json

	expect_exit 0 wirerate report - < <(sed -E 's/("(flows|size_bytes)": *[0-9]+)/\1.0/' "$saved")
	expect_match '1 flow, 128 KiB messages'
}

test_bad_files_are_refused() {
	local bad=$TMP/bad.json

	sent good.json a 1 1e8
	head -c 200 "$TMP/good.json" >"$bad"
	refused "bad.json': it is truncated" report "$bad" --html "$TMP/no.html"
	[[ ! -e $TMP/no.html ]]
	jq '.schema = 2' "$TMP/good.json" >"$bad"
	refused 'schema 2, from a newer' report "$bad"
	cat "$TMP/good.json"{,} >"$bad"
	refused 'more follows' report "$bad"
	printf '[%.0s' {1..1000} >"$bad"
	refused 'deeper than' report "$bad"
	echo '{"iperf": 3}' >"$bad"
	refused 'not a result' report "$bad"
	refused 'is empty' report /dev/null
	refused 'not JSON' report /dev/zero
	refused 'cannot read' report "$TMP"
	refused 'at most 128 MiB' report <(cat "$TMP/good.json" && yes '')
	refused 'would replace' report "$TMP/good.json" --html "$TMP/good.json"
	refused 'cannot write' sockets --time 1h --html "$TMP/none/page.html"
}

# Under the sanitizers, with every value in turn of the wrong kind.
test_any_shape_is_rendered() {
	local command value files=()

	sent good.json a 1 1e8
	for command in send recv status tcp sockets validate inspect limits \
		report import-pktgen; do
		for value in null -1e308 '"x"' '[[]]'; do
			files+=("$TMP/${#files[@]}.json")
			jq "(.tcp, .bus, .merged, .wire) = .ports[0] |
				(.throughput, .loss, .latency, .changes, .sockets,
				.runs, .results) = .ports |
				walk(if type == \"number\" then $value else . end) |
				.schema = 1 | .command = \"$command\"" \
				"$TMP/good.json" >"${files[-1]}"
		done
	done
	expect_exit 0 wirerate report "${files[@]}" --html "$TMP/page.html" --csv "$TMP/a.csv" --junit "$TMP/a.xml"
	expect_exit 0 wirerate report "${files[@]}" --verbose --html "$TMP/page.html"
	expect_no_match "='[^']*(nan|inf)" "$(<"$TMP/page.html")"
}

test_limits_refuses_what_is_no_bus() {
	refused "'2.5x7' is not a PCIe link" limits --pcie 2.5x7
	refused "'64/50' is not a PCI" limits --pci 64/50
	refused 'not both' limits --pci 64/66 --pcie 5x8
	refused 'need --pcie' limits --mps 256
	refused "'100' is not one of 128" limits --pcie 5x8 --mps 100
}

test_inspect_needs_no_bus() {
	expect_exit 0 wirerate inspect lo --json
	expect_json ".ports[0] | .bus == null and .mtu == $(</sys/class/net/lo/mtu)"
	refused "no port 'nonesuch'" inspect nonesuch
}
