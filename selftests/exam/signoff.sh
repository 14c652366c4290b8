#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# validate against faults that are drawn at random in kind, strength and time, for
# the seeds in $SEEDS, such as 1-19,40. signoff.py draws them, and holds each result
# to the model's log of the frames that were hit.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/draws.sh"

examiner() {
	on_host /usr/bin/python3 "$SELFTESTS/exam/signoff.py" "$@"
}

# signoff.py gives the arrays PLANTS and OPTIONS.
take_draw() {
	local TMP=$TMP/$1 words status=0

	mkdir "$TMP"
	eval "$(examiner draw "$1")"
	for words in "${PLANTS[@]}"; do
		eval "plant $words"
	done
	hits_start eth0
	hits_start eth1
	wirerate validate eth0 --link 100M --size 1518 --time 50ms --rsh "$TMP/../rsh" \
		"${OPTIONS[@]}" --save "$TMP/result" >"$TMP/text" 2>&1 || status=$?
	hits_stop eth0
	hits_stop eth1
	words=$(examiner mark "$1" $status "$TMP") || echo "$1" >>"$TMP/../wrong"
	note "$words"
}

test_no_fault_that_hit_is_passed() {
	local seed

	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	for seed in $(seeds); do
		scoped take_draw "$seed"
	done
	[[ ! -e $TMP/wrong ]] || fail "wrong draws: $(xargs <"$TMP/wrong")"
}
