# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034 # for awk, jq and the parts
#
# Measurements of raw frames on eth0. A cost is in instructions a frame, and
# counts only if the adapter says that it sent those frames. Sizes include the
# FCS.

FRAMES=200000
# A multiple of the socket peers' batches.
MANY=2048000
PEER_MAC=02:00:00:00:98:01
# 1024 source ports. pktgen leaves out the upper end.
FLOWS='--src-port 1024-2047'
FOUR_FIELDS="$FLOWS --dst-port 1-100 --src 198.18.0.0/24 --dst 198.19.0.0/24"
PKTGEN_FLOWS='"udp_src_min 1024" "udp_src_max 2048"'

nic_frames() {
	ethtool -S eth0 | /run/lab/busybox awk '
		$1 == "tx_packets:" || $1 == "tx_pkts_nic:" { n = $2 }
		END { print n }'
}

# Up to $OVERSHOOT frames more are allowed.
# sends COUNT COMMAND...
sends() {
	local before sent

	before=$(nic_frames)
	"${@:2}" || return
	# The e1000 driver reads the adapter's counters every two seconds.
	sleep 2.1
	sent=$(($(nic_frames) - before))
	((sent >= $1 && sent <= $1 + ${OVERSHOOT:-0})) && return
	echo "'${*:2}' sent $sent frames, not $1" >&2
	return 1
}

# wirerate_cost OPTION...
wirerate_cost() {
	sends $FRAMES report '1e9 / .ports[0].tx.pps' \
		send eth0 --dst-mac $PEER_MAC --count $FRAMES "$@"
}

replay_cost() {
	/usr/bin/python3 selftests/common/mkpcap.py /run/bench.pcap 1000 60,590,1514 &&
		wirerate_cost --pcap /run/bench.pcap
}

# The share of the line on the slowest port.
# line_percent PORT... OPTION...
line_percent() {
	report '[.ports[].tx | select(.frames == .nic_frames).line_percent] as $p
		| select(($p | length) == (.ports | length)) | $p | min' \
		send "$@" --dst-mac $PEER_MAC --rate 100% --count "${LINE_FRAMES:-100000}"
}

pktgen_set() {
	local setting

	for setting; do
		echo "$setting" >/proc/net/pktgen/eth0 || return
	done
}

pktgen_run() {
	pktgen_set "count $1" && echo start >/proc/net/pktgen/pgctrl
}

# pktgen_cost SIZE SETTING...
pktgen_cost() {
	[[ -d /proc/net/pktgen ]] || modprobe pktgen
	echo rem_device_all >/proc/net/pktgen/kpktgend_0
	echo add_device eth0 >/proc/net/pktgen/kpktgend_0
	pktgen_set "pkt_size $(($1 - 4))" "dst 198.19.0.1" \
		"src_min 198.18.0.1" "dst_mac $PEER_MAC" "${@:2}" &&
		pktgen_run 10240 && sleep 2.1 &&
		sends $FRAMES pktgen_run $FRAMES &&
		[[ $(</proc/net/pktgen/eth0) =~ ([0-9]+)pps ]] &&
		calculate "1e9 / ${BASH_REMATCH[1]}"
}

# pktgen's best tuning for frames with a sequence number and a checksum.
# pktgen_unique SIZE [SETTING...]
pktgen_unique() {
	local tuning=("clone_skb 0" "flag NO_TIMESTAMP" "flag UDPCSUM")

	[[ $LAB_KERNEL == 6.1 ]] || tuning+=('flag !SHARED')
	(($1 < 1518)) || tuning+=("frags 1")
	pktgen_cost "$@" "${tuning[@]}"
}

# pktgen finishes the burst in which it reaches its count.
pktgen_identical() {
	OVERSHOOT=1023 pktgen_cost "$1" "clone_skb 1000000" "burst 1024"
}

# trafgen_run COUNT: prints the microseconds that it took.
trafgen_run() {
	local start=${EPOCHREALTIME/./}

	trafgen --dev eth0 --cpus 1 --num "$1" --no-sock-mem --notouch-irq \
		--no-cpu-stats "{ eth(da=$PEER_MAC),
			ipv4(sa=198.18.0.1, da=198.19.0.1),
			udp(sp=dinc(1024, 2047), dp=9), fill(0, 18) }" \
		&>/run/trafgen.log || { cat /run/trafgen.log >&2 && return 1; }
	echo $((${EPOCHREALTIME/./} - start))
}

# 64 bytes, 1024 source ports, no sequence number. trafgen's own time includes
# its start, which the difference between two runs leaves out.
trafgen_cost() {
	local short long

	trafgen_run 1024 >/dev/null && short=$(trafgen_run 1024) && sleep 2.1 &&
		long=$(sends $((FRAMES + 1024)) trafgen_run $((FRAMES + 1024))) &&
		calculate "($long - $short) * 1000 / $FRAMES"
}

# AF_XDP needs a program on the port, and attaching one resets it.
with_xdp() {
	local status=0

	wirerate recv eth0 --xdp-recv --time forever &>/dev/null &
	await_xdp eth0
	"$@" || status=$?
	kill $!
	wait
	sleep 5
	return $status
}

xsk_cost() {
	with_xdp sends "$FRAMES" socket_peers xsk "$FRAMES"
}

# testpmd_ask COMMAND REGEX: reads testpmd's output up to a line that matches.
testpmd_ask() {
	local line

	echo "$1" >&"${TESTPMD[1]}"
	while read -r -u "${TESTPMD[0]}" line; do
		echo "$line" >>/run/testpmd.log
		[[ ! $line =~ $2 ]] || return 0
	done
	cat /run/testpmd.log >&2
	return 1
}

# testpmd_start SLOT OPTION...: bursts of 256 are its cheapest.
testpmd_start() {
	local dpdk=$WIRERATE_CACHE/dpdk/usr

	coproc TESTPMD {
		LD_LIBRARY_PATH=$dpdk/lib/x86_64-linux-gnu exec stdbuf -oL \
			"$dpdk/bin/dpdk-testpmd" -a "$1" --lcores 0@0,1@0 --no-telemetry \
			-d librte_mempool_ring.so.23 -d librte_net_e1000.so.23 -- \
			--interactive --burst=256 --mbcache=512 --total-num-mbufs=8192 \
			--no-lsc-interrupt --no-rmv-interrupt --disable-link-check \
			--no-flush-rx "${@:2}" 2>&1
	}
	testpmd_ask start 'TX offloads' && sleep 0.05
}

# By the adapter's own counter. The frames are all alike, which costs testpmd least.
# testpmd_sending SLOT
testpmd_sending() {
	testpmd_start "$1" --forward-mode=txonly --txpkts=60 --txd=2048 &&
		testpmd_ask 'show port stats 0' 'Tx-pps' && sleep 0.3 &&
		testpmd_ask 'show port stats 0' 'Tx-pps: *([1-9][0-9]*)' &&
		calculate "1e9 / ${BASH_REMATCH[1]}" && testpmd_ask quit Bye
	wait
}

# DPDK takes the port from its driver, which gets it back afterwards.
# with_dpdk PORT COMMAND: the command is given the port's slot.
with_dpdk() {
	local device driver

	device=$(realpath "/sys/class/net/$1/device")
	driver=$(realpath "$device/driver")
	modprobe uio_pci_generic
	echo 64 >/proc/sys/vm/nr_hugepages
	mkdir -p /run/huge && mount -t hugetlbfs none /run/huge
	echo "${device##*/}" >"$driver/unbind"
	echo uio_pci_generic >"$device/driver_override"
	echo "${device##*/}" >/sys/bus/pci/drivers_probe
	"$2" "${device##*/}"

	echo "${device##*/}" >"$device/driver/unbind"
	echo >"$device/driver_override"
	echo "${device##*/}" >"$driver/bind"
	umount /run/huge
	echo 1 >"/proc/sys/net/ipv6/conf/$1/disable_ipv6"
	reconfigure ip link set "$1" up
}

dpdk_cost() {
	with_dpdk eth0 testpmd_sending
}

# Changing a ring or the MTU resets the port.
# reconfigure COMMAND...
reconfigure() {
	"$@" || exit
	sleep 5
}
