# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # for jq, and for the suites
#
# Starts a run in some state, and makes the checks that follow every fault.
# MATRIX is ENGINE-DEVICE-STATE, and by default auto-nic-flood.
#
#   ENGINE  one of send's; "recv", "xdprecv" or "directrecv" makes the device the receiver
#   DEVICE  nic, veth or dummy
#   STATE   flood, slow (asleep between frames), idle (waiting to start) or
#           draining (stopped, with frames in the ring of the 10GbE model)

IFS=- read -r ENGINE KIND STATE <<<"${MATRIX:-auto-nic-flood}"

# Sets DEV, which the fault will strike, and PEER.
make_device() {
	DEV=eth0 PEER=eth1
	case $KIND in
	nic) restore_later eth0 ;;
	veth) add_veth v && DEV=v0 PEER=v1 ;;
	dummy) add_link d0 type dummy && DEV=d0 ;;
	esac
}

# Sets TRAFFIC to the arguments of send.
choose_traffic() {
	case $ENGINE in
	recv) TRAFFIC=("$PEER" --to "$DEV") ;;
	xdprecv) TRAFFIC=("$PEER" --to "$DEV" --xdp-recv) ;;
	directrecv) TRAFFIC=("$PEER" --to "$DEV" --direct-recv) ;;
	offload) TRAFFIC=("$DEV" --dst-mac "$MAC1" --engine offload --proto tcp) ;;
	*) TRAFFIC=("$DEV" --dst-mac "$MAC1" --engine "$ENGINE") ;;
	esac
}

is_armed() {
	! is_gone "$PID" || fail "it ended: $(cat "$TMP"/started.*)"
	[[ $(wirerate status --json) == *'"frames"'* ]]
}

# begin OPTION...
# shellcheck disable=SC2120
begin() {
	local state=() ready=is_sending

	[[ ${DEV:-} ]] || make_device
	choose_traffic
	case $STATE in
	slow) state=(--rate 0.2pps) ;;
	idle) state=(--start-at $((EPOCHSECONDS + ${LEAD:-12}))) ready=is_armed ;;
	esac
	start send "${TRAFFIC[@]}" "${state[@]}" --time 10m --json "$@"
	wait_for 60 $ready
}

# With its interrupts masked the driver completes nothing, so the drain lasts.
start_draining() {
	setpci -s 01:00.0 CAP_MSIX+2.w=4000:4000
	kill -INT "$PID"
	[[ $(threads) ]] || fail "the run has drained already"
}

# An administrator's command must not wait on us. Only counted time can show it.
strike() {
	local began

	[[ $STATE != draining ]] || start_draining
	began=${EPOCHREALTIME/./}
	"$@"
	STRUCK=${EPOCHREALTIME/./}
	[[ $STATE != draining ]] || setpci -s 01:00.0 CAP_MSIX+2.w=0:4000
	[[ -z ${LAB_ICOUNT:-} ]] || expect_between $((STRUCK - began)) 0 1000000
}

# expect_ended REASON...: one of these, with counts that are true or say why not.
expect_ended() {
	local reasons least=1

	[[ $STATE != draining ]] || set -- interrupted "$@"
	printf -v reasons '"%s",' "$@"
	[[ $STATE != idle ]] || least=0
	wait_for 60 is_gone "$PID"
	finish 1
	expect_json "(.ok | not) and (.error.message | length) > 0 and
		(.warnings // [] | length) as \$warned | .ports[0] |
		((.rx.end // .end) | IN(${reasons%,})) and .tx.frames >= $least and
		(\$warned > 0 or .engine == \"inject\" or .tx.nic_frames >= .tx.frames)"
	# A slow run's last slot, and a driver that holds frames, add to its time.
	[[ -z ${LAB_ICOUNT:-} || $STATE != flood || -z ${STRUCK:-} ]] ||
		expect_json ".start_unix_ns / 1e3 + .ports[0].tx.seconds * 1e6 <
			$STRUCK + 1e5 or .ports[0].tx.held > 0"
	expect_nothing_left
}

expect_nothing_left() {
	wait_for is_idle
	expect_no_match 'promiscuity [1-9]|xdp' "$(ip -d link)"
	/run/lab/busybox rmmod wirerate
	/run/lab/busybox insmod "$WIRERATE_MODULE"
}

# No steering is left either, or the driver would not get the first run's frames.
# expect_fresh_receivers [PORT]
expect_fresh_receivers() {
	local hook

	wait_for is_up eth1
	for hook in '' --direct-recv; do
		expect_exit 0 wirerate send eth1 --to "${1:-$DEV}" -n 300 --json $hook
		expect_port ".rx | .frames == 300 and .hook_note == null and
			(.hook != \"direct\" or .bulk_frames == 300)"
	done
}

# expect_fresh_run [PORT]
expect_fresh_run() {
	wait_for is_up "${1:-$DEV}"
	send "${1:-$DEV}" -n 100
	expect_port '.tx.frames == 100'
	[[ $ENGINE == direct* ]] || return 0
	# No queue but the driver's is left running, and ours starts afresh.
	expect_equal "$(queues_enabled eth0)" "$(json '.ports[0].tx_queues')"
	[[ $ENGINE == direct ]] || { expect_fresh_receivers "$@" && return; }
	send "${1:-$DEV}" -n 3000 --engine direct
	expect_port '.tx | .nic_frames - .nic.host_frames == 3000'
}

# The run must still be going.
expect_unharmed() {
	strike kill -INT "$PID"
	[[ $STATE != idle ]] || { finish 1 && expect_nothing_left && return; }
	expect_ended interrupted
}

load_test_driver() {
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	insmod "${WIRERATE_MODULE%/*}/wrtest.ko"
	defer rmmod wrtest
	ip link set wt0 up
	ip link set wt1 up
}

# driver MODE: pass, stall, keep, drop, busy or flaky.
driver() {
	echo "$1" >/sys/module/wrtest/parameters/mode
}

# The slab debugger sees a write after free only when it is asked to look.
expect_sound_memory() {
	local file

	for file in /sys/kernel/slab/{kmalloc,skbuff}*/validate; do
		echo 1 2>/dev/null >"$file" || true
	done
	is_idle
}
