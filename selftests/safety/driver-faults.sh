#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Drivers that stall, keep, drop, refuse or edit frames, and bad requests.
# shellcheck disable=SC2016 # jq expands its own variables
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/faults.sh"

# each_engine FUNCTION: calls it with a port of the test driver and an engine.
each_engine() {
	load_test_driver
	"$1" wt0 pool
	[[ ${TEST_DEEP:-} || -z ${2:-} ]] || return 0
	"$1" wt1 copy
}

offer() {
	run wirerate send "$1" --engine "$2" --dst-mac "$MAC1" --json "${@:3}"
}

flaky() {
	driver flaky
	offer "$@" -n 3001 --size 64-70
	expect_json '.ok and (.ports[0].tx | .dropped > 0 and .busy > 0 and
		[.frames, .nic_frames, .bytes] == [3001, 3001, 3001 * 67 - 5])'
	expect_equal "$(counter "$1" tx_errors)" 0
}

test_refused_frames_are_offered_again_unchanged() {
	each_engine flaky
}

never_takes() {
	driver "$MODE"
	offer "$@" -n 100
	expect_json "(.ok | not) and (.ports[0] | .end == \"stalled\" and
		(.tx | [.frames, .held, .dropped > 0, .busy > 0]) == $EXPECTED)"
	driver pass
	expect_nothing_left
}

test_driver_drops_everything() {
	MODE=drop EXPECTED='[0, 0, true, false]' each_engine never_takes short
}

test_driver_is_always_busy() {
	MODE=busy EXPECTED='[0, 0, false, true]' each_engine never_takes short
}

test_queue_stalls_for_good() {
	MODE=stall EXPECTED='[1, 1, false, false]' each_engine never_takes short
}

# mishandles MODE END OPTION...: the buffer of frame 1,500 is not sent a second time.
mishandles() {
	local slots

	driver "$1"
	offer wt0 pool -n 20000 "${@:3}"
	expect_json "(.ok | not) and (.ports[0] | .end == \"$2\" and .tx.frames >= 1500)"
	slots=$(json '.ports[0].tx.frames - 1500')
	expect_between "$slots" 1 2047
	driver pass
}

test_changed_or_kept_buffer_is_never_sent_again() {
	load_test_driver
	mishandles edit frame-changed
	expect_match 'changed a frame.*--engine copy'
	mishandles edit frame-changed --size 1518
	mishandles pad frame-changed --size 64-1500 --random size
	mishandles clone stalled
	expect_port '.tx.held == 1'
}

has_threads() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(threads) ]]
}

test_late_start_misses_the_rate() {
	load_test_driver
	driver busy
	start send wt0 --dst-mac "$MAC1" --rate 100pps --time 3 --json
	wait_for has_threads
	sleep 0.5
	driver pass
	finish 1
	expect_match 'missed the rate'
}

# The last frames are freed after the module has gone.
keeps() {
	driver keep
	offer "$@" -n 100
	expect_json '.ports[0].tx.held == 8 and any(.warnings[]; test("held 8"))'
	# The second spent waiting for them is not in the rate.
	expect_port '.tx.seconds < 1'
	rmmod wirerate
	driver pass
	insmod "$WIRERATE_MODULE"
}

test_driver_keeps_the_last_frames() {
	each_engine keeps
}

# Stopped, it has a second to drain; the fault must not wait for that.
test_link_down_while_draining() {
	load_test_driver
	driver keep
	DEV=wt0 begin
	kill -INT "$PID"
	strike ip link set wt0 down
	expect_ended link-down interrupted
}

test_shared_skbs_go_only_to_reviewed_drivers() {
	load_test_driver
	for ENGINE in pool offload xdp; do
		expect_refusal "$ENGINE" wirerate send wt1 --dst-mac "$MAC1" --engine $ENGINE
	done
	send wt1 -n 300 --engine qdisc
	expect_equal "$(counter wt1 tx_packets) $(counter wt1 tx_errors)" '300 0'
}

test_ordinary_users_change_nothing() {
	local user=(setpriv --reuid=65534 --regid=65534 --clear-groups)

	start_sending eth0 --rate 10pps
	expect_exit 1 "${user[@]}" wirerate stop 1
	expect_match 'not permitted'
	expect_exit 1 "${user[@]}" unshare -Urn sh -c \
		"ip link add name d0 up type veth peer name d1 && ip link set d1 up &&
		wirerate send d0 --dst-mac $MAC1"
	expect_match 'not permitted'
	expect_exit 1 setpriv --bounding-set=-net_raw wirerate send eth1 --dst-mac "$MAC0"
	is_sending
}

# Enters a cpuset of CPU 0 alone, and runs the command there.
confined() (
	echo $BASHPID >/sys/fs/cgroup/one/cgroup.procs
	exec "$@"
)

test_workers_stay_in_the_callers_cpuset() {
	mount -t cgroup2 none /sys/fs/cgroup
	defer umount /sys/fs/cgroup
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/one
	echo 0 >/sys/fs/cgroup/one/cpuset.cpus
	expect_refusal cpuset confined wirerate send eth0 --dst-mac "$MAC1" --cpus 1
	# This asks the module itself for CPUs 0 and 1.
	expect_exit 0 confined abuse repeat 1
	expect_match '^0 started, 1 refused'
}

test_mutated_requests() {
	local runs=150

	[[ -z ${TEST_DEEP:-} ]] || runs=1500
	[[ $LAB_KERNEL != debug ]] || runs=300
	# The netlink core logs some of the malformed requests that it refuses.
	allow_kernel_log 'netlink: .*abuse|nla.*: .* callbacks suppressed'
	expect_exit 0 abuse mutate $runs "${SEED:-1}"
	expect_match '^[1-9][0-9]+ started, [1-9][0-9]+ refused'
	expect_nothing_left
	expect_fresh_run eth0
}

if [[ $LAB_KERNEL == debug ]]; then
	allow_injection() {
		echo N | tee /sys/kernel/debug/fail{slab,_page_alloc}/ignore-gfp-wait
		echo 0 | tee /sys/kernel/debug/fail{slab,_page_alloc,_usercopy}/verbose
	}

	# starve_worker PERCENT: fails that share of its allocations, mid-run.
	starve_worker() {
		local failslab=/sys/kernel/debug/failslab thread

		echo Y >$failslab/task-filter
		echo -1 >$failslab/times
		echo "$1" >$failslab/probability
		defer eval "echo 0 >$failslab/probability"
		start send wt1 --dst-mac "$MAC1" --rate 50pps --count 500 --json
		wait_for has_threads
		thread=$(threads)
		echo 1 >"${thread% *}/make-it-fail"
		wait "$PID" || true
		run cat "$TMP/started.out"
	}

	test_allocations_fail_during_a_run() {
		allow_injection
		load_test_driver
		starve_worker 10
		expect_port '.tx | .dropped > 0 and .frames == 500 and .nic_frames == 500'
		expect_equal "$(counter wt1 tx_errors)" 0
		starve_worker 100
		expect_json '(.ok | not) and (.ports[0] | .end == "stalled" and .tx.dropped > 0)'
	}

	test_each_allocation_fails_in_turn() {
		allow_injection
		allow_kernel_log 'allocation fail|vmalloc error|no more sockets'
		expect_exit 0 abuse starve
		note "$OUT"
		expect_match ' [1-9][0-9][0-9]+ refused'
		expect_nothing_left
	}
fi

test_memory_is_sound() {
	expect_sound_memory
}
