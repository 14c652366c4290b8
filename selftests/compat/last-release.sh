#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# This controller, module and far end, each beside those of the last release.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

RELEASE=005a2ca
TREE=$LAB_OUT/released
OLD=$TREE/build/wirerate
QUICK=(--size 1518 --time 200ms --tests "latency,both-ways" --json)

# far PROGRAM: makes $TMP/rsh, which runs that as the far end.
far() {
	printf '#!/bin/sh\nexec %s serve --stdio\n' "$1" >"$TMP/rsh"
	chmod +x "$TMP/rsh"
}

test_release_builds() {
	on_host sh -c "mkdir $TREE && git archive $RELEASE | tar -x -C $TREE &&
		make -s -j2 -C $TREE BUILD=build ctl module \
			KDIR=$WIRERATE_CACHE/kernels/$LAB_KERNEL/headers"
	expect_exit 0 "$OLD" --version
}

test_released_controller_drives_this_module_and_far_end() {
	far wirerate
	expect_exit 0 "$OLD" send eth0 --to far:eth1 --rsh "$TMP/rsh" --duplex \
		-n 1000 --max-loss 0% --json
	expect_port '.rx.frames == 1000'
	expect_exit 0 "$OLD" validate eth0 --to far:eth1 --rsh "$TMP/rsh" \
		"${QUICK[@]}" --min-throughput 99%
}

test_released_far_end_is_judged_as_before() {
	far "$OLD"
	plant both link-up-ms 3000
	expect_exit 0 wirerate validate eth0 --to far:eth1 --rsh "$TMP/rsh" \
		"${QUICK[@]}" --min-throughput 99%
	expect_json '.outcome == "pass" and .integrity[0].corrupt == null and
		.reverse_integrity[0].corrupt == 0 and any(.warnings[]; test("too old"))'
	expect_exit 0 wirerate compare eth0 --to far:eth1 --rsh "$TMP/rsh" \
		--time 0.3 --flows 2 --json
	expect_json '.verdict.limit == "link"'
}

# The module sets such frames aside, whatever program drives it.
test_released_far_end_does_not_pass_corruption() {
	far "$OLD"
	plant eth0 corrupt-ppm 100000
	expect_exit 1 wirerate validate eth0 --to far:eth1 --rsh "$TMP/rsh" \
		"${QUICK[@]}" --no-xdp-recv --min-throughput 99%
	expect_json '.outcome == "fail"'
}

test_released_module() {
	rmmod wirerate
	defer insmod "$WIRERATE_MODULE"
	insmod "$TREE/build/$(uname -r)/wirerate.ko"
	defer rmmod wirerate
	expect_exit 0 wirerate validate eth0 --to eth1 "${QUICK[@]}" --no-xdp-recv \
		--min-throughput 99%
	expect_json '.outcome == "pass" and any(.warnings[]; test("too old")) and
		(.integrity[0] | [.corrupt, .checked] == [null, null])'
	interrupt_at ' tx ' send eth0 --to eth1 --rate 1kpps --json
	expect_port '.end == "interrupted" and .rx.lost == 0'
}
