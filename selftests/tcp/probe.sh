#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --probe on loopback, and what a server will and will not reflect.
# shellcheck disable=SC2119 # the helpers' options are optional
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/loopback.sh"

test_both_phases_have_figures() {
	local HOST

	for HOST in 127.0.0.1 ::1; do
		serve
		tcp --probe --pattern rr
		expect_json '.probe | .idle, .loaded | .sent > 0 and .lost == 0 and
			(.latency_ns | .min > 0 and .jitter == .p999 - .min)'
		expect_json '.tcp.latency_ns | .jitter == .p999 - .min'
	done
	tcp --pattern rr
	expect_json 'has("probe") | not'
}

test_server_reflects_only_for_its_client_and_never_more() {
	serve
	expect_exit 0 "$ROGUE" probe "$PORT"
	expect_equal "$(xargs <<<"$OUT")" \
		'43: none 44: 44 1000: 44 another host: none after the session: none'
}

test_refusals() {
	expect_refusal 'probe.*iperf3' wirerate tcp 127.0.0.1 --probe --iperf3
	expect_refusal 'probe.*--sweep' wirerate tcp 127.0.0.1 --probe --sweep flows=1,2
	expect_refusal 'probe needs.*--to' wirerate send absent0 --probe --dst-mac "$MAC1"
	expect_refusal 'probe needs one port' wirerate send absent0 absent1 --to absent2 --probe
}
