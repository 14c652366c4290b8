#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A controller, module or far end of the last release is told to upgrade, and
# nothing is sent.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

RELEASE=5a95864
TREE=$LAB_OUT/released
OLD=$TREE/build/wirerate
EXTRA=()

test_release_builds() {
	on_host sh -c "mkdir $TREE && git archive $RELEASE | tar -x -C $TREE &&
		make -s -j2 -C $TREE BUILD=build ctl module \
			KDIR=$WIRERATE_CACHE/kernels/$LAB_KERNEL/headers"
	expect_exit 0 "$OLD" --version
}

# expect_mismatch MESSAGE PROGRAM OPTION...: from every command that sends.
expect_mismatch() {
	local command before

	before=$(counter eth0 tx_packets)
	for command in send validate compare "${EXTRA[@]}"; do
		expect_exit 1 "$2" "$command" eth0 "${@:3}"
		expect_match "$1"
	done
	expect_equal "$(counter eth0 tx_packets)" "$before"
}

# across MESSAGE NEAR FAR
across() {
	printf '#!/bin/sh\nexec %s serve --stdio\n' "$3" >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	EXTRA=(tcp)
	expect_mismatch "$1" "$2" --to far:eth1 --rsh "$TMP/rsh"
}

load_released_module() {
	rmmod wirerate
	defer insmod "$WIRERATE_MODULE"
	insmod "$TREE/build/$(uname -r)/wirerate.ko"
	defer rmmod wirerate
}

test_released_far_end() {
	across 'far speaks protocol version 1, and this one version 2; install' wirerate "$OLD"
}

test_released_controller_and_this_far_end() {
	load_released_module
	across 'version 2 and this wirerate version 1; install' "$OLD" wirerate
}

test_released_controller_and_this_module() {
	local message='speaks version 1, and the module version 2; install wirerate'

	expect_mismatch "$message" "$OLD" --to eth1
	expect_exit 1 "$OLD" status
	expect_match "$message"
}

test_released_module() {
	local message='\(1.1.0\) speaks version 1, and this program version 2; install'

	load_released_module
	expect_mismatch "$message" wirerate --to eth1
	expect_exit 1 wirerate recv eth1
	expect_match "$message"
	expect_exit 1 wirerate status
	expect_match "$message"
}
