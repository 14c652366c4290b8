# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the suites that plant a cause and expect a verdict. With $KEEP, each result
# goes to $LAB_OUT/corpus.jsonl with its truth, in the form of selftests/corpus.

# keep_truth LIMITS: any one of those is right for the last result.
keep_truth() {
	[[ -z ${KEEP:-} ]] ||
		json ".note = \"truth: $1; ${0##*/} ${TMP##*/}\" | tojson" >>"$LAB_OUT/corpus.jsonl"
}

# expect_verdict TRUTH FILTER: on the last verdict, whose account must add up.
expect_verdict() {
	keep_truth "$1"
	expect_json ".verdict | ($2) and (.delivered_percent == null or
		(.delivered_percent + ([0, .causes[].percent] | add) +
			.unexplained_percent - 100 | fabs) < 0.01)"
}

# expect_limit LIMIT [FILTER]
expect_limit() {
	expect_verdict "$1" ".limit == \"$1\" and (${2:-true})"
}

# expect_suspect LIMIT [FILTER]: one run cannot know, and it says what would tell.
expect_suspect() {
	expect_verdict "$1" ".limit == \"undetermined\" and any(.suspects[]; . == \"$1\") and
		(.advice | length) == 1 and (${2:-true})"
}

# expect_not_wrong LIMIT: it is named, or suspected.
expect_not_wrong() {
	expect_verdict "$1" ".limit == \"$1\" or any(.suspects[]?; . == \"$1\")"
}

flood() {
	run wirerate send eth0 --to "${TO:-eth1}" --size "${SIZE:-1518}" --time "${TIME:-0.2}" --json "$@"
}

tcp() {
	run wirerate tcp eth0 --to "${TO:-eth1}" --warmup "${WARMUP:-0.2}" \
		--time "${TIME:-1}" --json "$@"
}

compare() {
	run wirerate compare eth0 --to "${TO:-eth1}" --time "${TIME:-0.3}" \
		--flows "${FLOWS:-2}" --json "$@"
}

validate() {
	run wirerate validate eth0 --to "${TO:-eth1}" --size "${SIZE:-1518}" --time "${TIME:-0.15}" \
		--tests "${TESTS:-latency}" --ber "${BER:-1e-7}" --no-xdp-recv --json "$@"
}

add_hop() {
	stage_hop
	TO=h1
}

# at_speed MBPS, of a model that has 100.
at_speed() {
	plant both link "$1" 100
	wait_for has eth0 speed "$1"
	wait_for has eth1 speed "$1"
}
