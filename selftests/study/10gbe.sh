#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# validate at 10 Gb/s, on a CPU that is fast enough to fill it.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

# validate STATUS OPTION...
validate() {
	expect_exit "$1" wirerate validate eth0 --to eth1 --time 10ms --ber "${BER:-1e-7}" \
		--min-throughput 99% "${BY_SENDER[@]}" --json "${@:2}"
}

# expect_line_rate ROWS SIZES: by the wire's arithmetic, and the adapters' counts.
expect_line_rate() {
	expect_json ".outcome == \"pass\" and [$1[].size] == [$2]"
	expect_json ". as \$all | $1[] | .verdict.limit == \"link\" and
		(.pps * 8 * (.size + 20) / 1e10 | . > 0.999 and . <= 1) and
		(\$all.trials[.passed_trial].ports[0] | .rx.lost == 0 and
			.tx.line_percent > 99.4 and .tx.nic_frames == .rx.frames)"
}

test_smallest_frames_fill_the_line() {
	validate 0 --size 64 --one-way --tests back-to-back
	expect_line_rate .throughput 64
	expect_json '.throughput[0].pps / 1e4 | round == 1488'
	expect_json 'has("sender_alone") | not'
}

# On the one CPU, this receiver and the sender take turns.
if [[ ${SENDER:-auto} == auto ]]; then
	test_slow_receiver_on_the_core_fails_no_card() {
		validate 1 --size 64 --one-way --tests back-to-back --no-xdp-recv
		expect_json '.outcome == "inconclusive" and
			any(.verdict | .limit, .suspects[]?; . == "receiver-cpu")'
	}
fi

test_every_size_fills_the_line() {
	validate 0 --tests back-to-back
	expect_line_rate .throughput 64,128,256,512,1024,1280,1518
	expect_line_rate .reverse_throughput 64,128,256,512,1024,1280,1518
}

# That is less than a last frame may be reported late by, in so short a trial.
test_card_that_is_2_percent_short_fails() {
	plant eth0 max-pps 14580000
	validate 1 --size 64 --one-way --tests back-to-back
	expect_json '.outcome == "fail" and
		(.throughput[0].pps / 14.58e6 | . > 0.98 and . <= 1.001)'
}

if [[ -z ${SENDER:-} ]]; then
	# That is 3e10 bits each way, or 3 s of a full line.
	test_error_test_reaches_1e_10() {
		local port

		hits_start eth0
		hits_start eth1
		BER=1e-10 validate 0 --size 1518 --tests both-ways
		expect_json '.outcome == "pass" and (.error_test | .ber_below <= 1e-10 and
			.errors == 0 and .unchecked == 0 and .pps * 8 * 1538 > 0.995e10)'
		for port in eth0:forward eth1:reverse; do
			hits_stop "${port%:*}"
			expect_json "$(on_host jq -sc 'max_by(.frames)' "$TMP/${port%:*}.hits") as \$wire |
				\$wire.pps * 8 * 1538 > 0.995e10 and
				(.error_test.${port#*:}.bits | . > 2.99e10 and . == \$wire.frames * 8 * 1538)"
		done
		note "$(json '.error_test | "\(.bits) bits in \(.seconds) s: below \(.ber_below)"')"
	}
fi

QUICK=(smallest_frames_fill_the_line)
