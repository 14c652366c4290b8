#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# validate on hosts with many CPUs, where XDP's rings may not fit the chip.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

[[ $LAB_NIC == 82598 ]] && QUEUES=32 || QUEUES=64
SPARE=$((QUEUES - LAB_CPUS - (LAB_MAX_CPUS < 64 ? LAB_MAX_CPUS : 64)))

# expect_pass XDP-FITS OPTION...
expect_pass() {
	local hook=rx_handler

	((!$1)) || hook=xdp
	expect_exit 0 wirerate validate eth0 --to eth1 --size 1518 --time "${TIME:-10ms}" \
		--link "$(</sys/class/net/eth0/speed)M" --min-throughput 99% --ber 1e-7 --json "${@:2}"
	expect_json ".outcome == \"pass\" and (.queues | length) > 0 and
		([.trials[].ports[].rx | values.hook] | unique) == [\"$hook\"]"
}

test_default_engine_passes() {
	expect_pass $((SPARE >= 0 || QUEUES == 64))
}

test_direct_engine_passes() {
	expect_pass $((SPARE > 0)) --engine direct
}

if ((SPARE <= 0)); then
	test_refusal_resets_no_port() {
		local words changes

		changes=$(</sys/class/net/eth0/carrier_changes)
		for words in compare 'send --duplex'; do
			# shellcheck disable=SC2086 # several words
			expect_refusal "XDP.*of its $QUEUES" wirerate $words eth0 \
				--to eth1 --engine direct --xdp-recv
		done
		if ((SPARE < 0 && QUEUES == 32)); then
			expect_refusal 'too few' wirerate recv eth1 --xdp-recv
			expect_refusal 'too few' wirerate send eth0 --to eth1 --engine xdp
		fi
		has eth0 carrier_changes "$changes"
	}
fi
