#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The harsh side of the lab's 10GbE model, as the driver and captures show it.
# Frames come from pktgen and go from eth0 to eth1.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"
. "$SELFTESTS/common/flood.sh"

# Without interrupts the driver gives eth1 no new buffers.
stall_receiver() {
	defer release_receiver
	setpci -s 01:00.1 CAP_MSIX+2.w=4000:4000
}

release_receiver() {
	setpci -s 01:00.1 CAP_MSIX+2.w=0:4000
}

# Floods a stalled receiver, which must keep what fits and count the rest.
# overrun COUNTER FRAMES-BEYOND-THE-RING
overrun() {
	mark
	stall_receiver
	flood 1000
	release_receiver
	read_counters
	wait_for has_risen eth1.rx_packets $((1000 - $(rise "eth1.$1")))
	expect_equal $(($(rise eth1.rx_packets) + $(rise "eth1.$1"))) 1000
	expect_between $(($(rise eth1.rx_packets) - $2)) "$RING_LEAST" "$RING_MOST"
	expect_equal "$(model_count eth1 ring-missed)" "$(rise "eth1.$1")"
}

milliseconds() {
	echo $((${EPOCHREALTIME/./} / 1000))
}

test_pause_holds_the_sender_and_loses_nothing() {
	local xoff

	expect_match $'RX:\t+on\nTX:\t+on' "$(ethtool -a eth1)"
	mark
	capture_start eth1
	stall_receiver
	flood 1000 &
	# Those after the first keep the pause from running out.
	wait_for has_risen eth0.rx_flow_control_xoff 3
	expect_between $(($(rise eth0.tx_pkts_nic) - FIFO)) $((RING_LEAST - 20)) $((RING_MOST - 1))
	expect_equal "$(rise eth1.tx_flow_control_xon)" 0
	release_receiver
	wait $!
	wait_for has_risen eth1.rx_packets 1000

	xoff=$(rise eth1.tx_flow_control_xoff)
	expect_equal "$(rise eth0.rx_flow_control_xoff)" "$xoff"
	expect_equal "$(rise eth1.tx_flow_control_xon) $(rise eth0.rx_flow_control_xon)" "1 1"
	expect_equal "$(rise eth1.rx_missed_errors) $(rise eth1.tx_pkts_nic)" "0 0"
	expect_equal "$(digest eth1 'uniq -c | xargs' macc.pause_time)" "$xoff 65535 1 0"
}

test_ignored_pause_overflows_the_fifo() {
	pause_off eth0 rx
	overrun rx_missed_errors "$FIFO"
	(($(rise eth1.tx_flow_control_xoff) > 0))
}

test_without_pause_a_full_ring_drops() {
	pause_off eth1 tx
	if [[ $LAB_NIC == 82599 ]]; then
		overrun rx_no_dma_resources 0
	else
		overrun rx_missed_errors "$FIFO"
		expect_equal "$(rise eth1.rx_no_buffer_count)" "$FIFO"
	fi
	expect_equal "$(rise eth1.tx_flow_control_xoff)" 0
}

# These frames fit the ring and the FIFO, so a slow CPU cannot be the cause.
test_slow_bus_fills_the_fifo() {
	local count=$((2 * FIFO + 100))

	plant eth0 bus-mbps 30
	mark
	flood $count
	wait_for has_risen eth1.rx_packets $count
	expect_equal "$(rise eth1.tx_flow_control_xoff)" 0

	plant eth1 rx-bus 1
	flood $count
	wait_for has_risen eth1.rx_packets $((2 * count))
	(($(rise eth1.tx_flow_control_xoff) > 0))

	pause_off eth1 tx
	mark
	flood $count
	read_counters
	# Half of them were stored while the rest were sent.
	expect_between "$(rise eth1.rx_missed_errors)" 1 52
	wait_for has_risen eth1.rx_packets $((count - $(rise eth1.rx_missed_errors)))
	expect_equal "$(model_count eth1 rx-bus-missed)" "$(rise eth1.rx_missed_errors)"
}

test_sound_link_counts_no_fault() {
	mark
	flood 100
	wait_for has_risen eth1.rx_packets 100
	expect_equal "$(counts_hit eth0)/$(counts_hit eth1)" "sent doorbells/"
	expect_equal "$(model_count eth0 sent) $(model_count eth0 doorbells)" "100 100"
}

test_lost_frames_are_counted_across_a_reset() {
	local lost

	plant eth0 loss-ppm 250000
	mark
	flood 400
	lost=$(model_count eth0 loss-ppm)
	expect_between "$lost" 60 140
	wait_for has_risen eth1.rx_packets $((400 - lost))
	expect_equal "$(rise eth1.rx_pkts_nic)" $((400 - lost))
	ethtool -r eth0
	wait_for both_up
	expect_equal "$(model_count eth0 loss-ppm)" "$lost"
}

test_slow_wire_and_sink_are_counted() {
	set_wire 1000
	into_a_sink
	mark
	flood 30
	wait_for has_risen eth0.tx_pkts_nic 30
	expect_equal "$(model_count eth0 mbps) $(model_count eth0 sink)" "30 30"
}

test_bad_crc_is_dropped_and_counted() {
	plant eth0 crc-ppm 250000
	mark
	flood 400
	read_counters
	expect_between "$(rise eth1.rx_crc_errors)" 60 140
	wait_for has_risen eth1.rx_packets $((400 - $(rise eth1.rx_crc_errors)))
	expect_equal $(($(rise eth1.rx_packets) + $(rise eth1.rx_crc_errors))) 400
	expect_equal "$(model_count eth0 crc-ppm)" "$(rise eth1.rx_crc_errors)"
}

# Sends 20 frames, and prints the offset of each byte that arrived changed.
changed_bytes() {
	local offset

	capture_start eth0
	: >"$TMP/tcpdump"
	tcpdump -Z root -pi eth1 -c 20 --immediate-mode -s 2000 -w "$TMP/eth1.pcap" \
		2>"$TMP/tcpdump" &
	wait_for grep -q listening "$TMP/tcpdump"
	flood 20
	wait $!
	capture_stop eth0
	# A file has a header of 24 bytes, and a frame one of 16. cmp counts from 1.
	run on_host cmp -l -i 24 "$TMP"/eth{0,1}.pcap
	while read -r offset _; do
		offset=$(((offset - 1) % 1516 - 16))
		((offset < 0)) || echo $offset
	done <<<"$OUT"
}

test_corruption_goes_unnoticed() {
	local offsets

	plant eth0 corrupt-ppm 1000000
	mark
	changed_bytes >"$TMP/offsets"
	mapfile -t offsets < <(sort -n "$TMP/offsets")
	expect_equal ${#offsets[@]} 20
	expect_between "${offsets[0]}" 14 750
	expect_between "${offsets[19]}" 750 1499

	# The IP header's checksum covers this byte.
	plant eth0 corrupt-offset 22
	changed_bytes >"$TMP/offsets"
	expect_equal "$(uniq -c "$TMP/offsets" | xargs)" "20 22"
	read_counters
	expect_equal "$(rise eth1.rx_csum_offload_errors) $(rise eth1.rx_errors)" "0 0"
	expect_equal "$(model_count eth0 corrupt-ppm)" 40

	# These frames end before that byte.
	plant eth0 corrupt-offset 1500
	flood 20
	wait_for has_risen eth1.rx_packets 60
	expect_equal "$(model_count eth0 corrupt-ppm)" 40
}

replug() {
	set_cable eth1 off
	set_cable eth1 on
}

test_link_is_slow_to_return() {
	local cause start

	plant eth1 link-up-ms 1000
	model_mark
	for cause in "ethtool -r eth1" replug; do
		start=$(milliseconds)
		$cause
		wait_for has eth0 carrier 0
		wait_for has eth0 carrier 1
		expect_between $(($(milliseconds) - start)) 1000 10000
		wait_for both_up
	done
	expect_equal "$(model_count eth0 link-up-ms)" 2
}

frame_arrives() {
	flood 1
	has_risen eth1.rx_packets 1
}

test_new_link_is_silent() {
	local start

	plant eth1 silent-ms 2000
	mark
	start=$(milliseconds)
	replug
	wait_for both_up
	wait_for frame_arrives
	expect_between $(($(milliseconds) - start)) 2000 10000
	(($(rise eth0.tx_pkts_nic) > $(rise eth1.rx_pkts_nic)))
	expect_equal "$(model_count eth0 silent-ms)" \
		$(($(rise eth0.tx_pkts_nic) - $(rise eth1.rx_pkts_nic)))
	expect_equal "$(rise eth1.rx_errors) $(rise eth1.rx_missed_errors)" "0 0"
}

# The IOMMU has no mapping for these rings, so there all DMA breaks a rule.
test_broken_rules_are_noticed() {
	local driver=/sys/bus/pci/drivers/ixgbe slot=0000:01:00.1

	plant eth1 quiet 1
	echo $slot >$driver/unbind
	defer wait_for both_up
	defer ip link set eth1 up
	defer eval "echo $slot >$driver/bind"
	allow_kernel_log DMAR
	expect_exit 0 /usr/bin/python3 "$SELFTESTS/lab/rules.py" $slot
	if [[ $LAB_IOMMU ]]; then
		expect_match '^sound 64'
	else
		expect_equal "${OUT//$'\n'/, }" \
			"sound 0, absent 1, shape 2, moved 4, reset 8, stale 16, sparse 32, threshold 32"
	fi
}
