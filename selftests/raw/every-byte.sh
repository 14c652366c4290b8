#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Both receivers compare each frame with what was sent. The model's count of the
# frames that it changed is the witness. A hop is:
#
#   a0 ------ a1 [bridge] b0 ------ b1
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

FRAMES=600
COMPARED='.checked == .frames and .checked_by == "comparison"'
# Each kind of frame that the model's ports and XDP can carry.
TRAFFIC=(
	'--size imix --payload mixed --src-port 1-100 --dscp 0-63 --cpus 0,1 --queues 0,1'
	'--size 64-400 --payload random --random size,src,dst-port --src 10.0.0.0/8 --dst-port 1-9 --seed 5'
	'--ipv6 --proto tcp --size 200 --payload 0102a3 --dst 2001:2::/48 --random dst --ttl 1-3 --flow-length 7'
	'--size 64 --vlan 5-9 --vlan-priority 3 --dst-mac 02:00:00:00:77:00-02:00:00:00:77:03'
	'--size 200 --svlan 7 --vlan 8 --mpls 100,200-299 --payload random --engine copy'
	'--size 64 --engine offload'
	'--size 300 --engine offload --proto tcp --payload a1b2c3'
	'--size 64 --engine direct --payload random --src 198.18.0.0/24'
)

# send_over PORT RECEIVER OPTION...: damage may set the status.
send_over() {
	local hook=${HOOK:-}

	[[ $hook != --direct-recv || -e /sys/class/net/${2#far:}/device ]] || hook=
	run wirerate send "$1" --to "${@:2}" --count "$FRAMES" --rate 20kpps \
		--wait 0.3 --json ${hook:+"$hook"}
}

# expect_intact [CHANGES]
expect_intact() {
	expect_port ".rx | [.frames, .corrupt] == [$FRAMES, 0] and $COMPARED and
		([(.changes // [])[]] | join(\"; \")) == \"${1:-}\""
}

# expect_noticed KIND OPTION...: of the frames, the model changes one in twenty.
expect_noticed() {
	local hit

	plant eth0 corrupt-kind "$1"
	model_mark
	send_over eth0 "${TO:-eth1}" "${@:2}"
	hit=$(model_count eth0 corrupt-ppm)
	expect_between "$hit" 5 100
	expect_port ".rx | [.frames, .corrupt] == [$((FRAMES - hit)), $hit] and
		$COMPARED and .changes == null"
}

# With every checksum mended, so that only a comparison can tell.
plant_damage() {
	plant eth0 seed 1
	plant eth0 corrupt-mend 1
	plant eth0 corrupt-ppm 50000
}

expect_all_damage_noticed() {
	local kind at

	plant_damage
	for kind in blocks lengthen; do
		expect_noticed $kind --size imix --payload random
	done
	expect_noticed mac --size 64
	expect_noticed mac --size 128 --ipv6 --src-port 1-10
	# Within the stamp's magic, and just past the stamp.
	for at in 44 57; do
		plant eth0 corrupt-offset $at
		expect_noticed truncate --size imix
	done
	plant eth0 corrupt-offset 59
	expect_noticed byte --size 64
	plant eth0 corrupt-offset 60
	expect_noticed words --size imix --payload random
	expect_noticed stale --size 1518 --payload random
}

expect_all_traffic_intact() {
	local options

	for options in "${TRAFFIC[@]}"; do
		# shellcheck disable=SC2086 # several words
		send_over eth0 eth1 $options
		expect_intact
	done
}

# add_hop [FILTER...]: for what leaves by b0.
add_hop() {
	add_veth a
	add_veth b
	add_bridge bridge0 a1 b0
	tc qdisc add dev b0 clsact
	(($# == 0)) || printf 'filter add dev b0 egress %s\n' "$@" | tc -batch -
}

# XDP cannot see a tag that the adapter has taken off.
leave_tags_on() {
	ethtool -K "$1" rxvlan off
	defer ethtool -K "$1" rxvlan on
}

test_swapped_blocks_are_corrupt() {
	plant_damage
	expect_noticed blocks --size imix --payload mixed --src-port 1-10
}

test_changed_address_is_corrupt_in_xdp() {
	plant_damage
	HOOK=--xdp-recv expect_noticed mac --size 64,300
}

test_all_damage_is_noticed() {
	expect_all_damage_noticed
}

test_all_damage_is_noticed_in_xdp() {
	HOOK=--xdp-recv expect_all_damage_noticed
}

test_far_host_compares_too() {
	printf '#!/bin/sh\nshift; exec "$@"\n' >"$TMP/rsh"
	chmod +x "$TMP/rsh"
	plant_damage
	plant eth0 corrupt-offset 60
	TO=far:eth1 expect_noticed words --rsh "$TMP/rsh" --size 100-200 \
		--payload random --seed 9 --vlan 4
}

test_all_traffic_is_intact() {
	expect_all_traffic_intact
}

test_all_traffic_is_intact_in_xdp() {
	leave_tags_on eth1
	HOOK=--xdp-recv expect_all_traffic_intact
}

test_jumbo_frames() {
	set_mtu 9000 eth0 eth1
	send_over eth0 eth1 --size 2000-9018 --payload mixed --random size
	expect_intact
	plant_damage
	expect_noticed blocks --size mtu --payload random
}

test_several_streams() {
	printf '%s\n' '[voice]' 'size = 200' 'dscp = 46' 'rate = 5kpps' 'count = 300' \
		'[bulk]' 'size = imix' 'payload = random' 'vlan = 9' 'rate = 5kpps' \
		'count = 300' >"$TMP/profile"
	run wirerate send eth0 --to eth1 --duplex --profile "$TMP/profile" --json
	expect_intact
}

# GRO joins the frames of a flow, and software leaves a checksum to the adapter.
test_joined_and_unsummed_frames() {
	ethtool -K eth1 rx-udp-gro-forwarding on
	defer ethtool -K eth1 rx-udp-gro-forwarding off
	send_over eth0 eth1 --size 500 --payload random --burst 50
	expect_intact
	add_veth h
	add_bridge bridge0 eth1 h0
	send_over eth0 h1 --size 500 --payload random --burst 50
	expect_intact
	ethtool -K h0 tx-udp-segmentation off
	send_over eth0 h1 --size 500 --payload random --burst 50
	expect_intact 'IP id rewritten'
	ethtool -K h0 tx-udp-segmentation on
	plant_damage
	TO=h1 expect_noticed blocks --size 500 --payload random --burst 50
}

test_changes_by_right_are_reported() {
	add_hop 'matchall action vlan pop pipe action pedit ex munge ip dsfield set 0 retain 0xfc pipe action csum ip'
	send_over a0 b1 --vlan 100 --dscp 46 --size 64,200
	expect_intact 'VLAN 100 removed; DSCP 46 arrives as 0'
	expect_exit 0 wirerate send a0 --to b1 --vlan 100 --dscp 46 --count 10
	expect_match 'changed +VLAN 100 removed; DSCP 46 arrives as 0' "$OUT"
}

test_each_flow_has_its_own_policy() {
	add_hop 'protocol ip u32 match ip sport 2 0xffff action vlan push id 7' \
		'protocol ip u32 match ip sport 3 0xffff action skbmod set smac 02:00:00:00:00:33'
	ethtool -K b0 txvlan off
	leave_tags_on b1
	for HOOK in '' --xdp-recv; do
		send_over a0 b1 --src-port 1-4
		expect_intact 'source MAC rewritten; VLAN 7 added'
	done
}

# A queue marks some frames of a flow, by the last two bits of their numbers here.
test_marks_on_some_frames_are_no_damage() {
	add_hop 'protocol ip u32 match u8 3 3 at 37 action pedit ex munge ip dsfield set 3 retain 3 pipe action csum ip'
	for HOOK in '' --xdp-recv; do
		send_over a0 b1
		expect_intact 'ECN 0 arrives as 3'
	done
}

# The very first frame is among them.
test_port_changed_in_some_frames_is_damage() {
	add_hop 'protocol ip u32 match u8 0 3 at 37 action pedit ex munge udp sport set 77 pipe action csum udp'
	for HOOK in '' --xdp-recv; do
		send_over a0 b1 --cpus 0
		expect_port ".rx | .corrupt == $FRAMES / 4 and .changes == null"
	done
}

test_frames_with_no_stamp_are_unchecked() {
	make_pcap in.pcap 20 60,590
	send_over eth0 eth1 --pcap "$TMP/in.pcap"
	expect_port ".rx | [.frames, .checked, .corrupt] == [$FRAMES, 0, 0]"
	expect_exit 0 wirerate send eth0 --to eth1 --identical --count 10
	expect_match 'checked +none' "$OUT"
}

# They have the addresses and ports of the stream, and no stamp.
test_probes_are_no_damage() {
	run wirerate send eth0 --to eth1 --probe --time 1 --rate 1kpps --json \
		--src-port 1-65535 --dst-port 1-65535 --src 198.18.0.1
	expect_port '.rx | .frames > 0 and .other > 0 and .corrupt == 0'
}

test_lone_receiver_has_only_checksums() {
	start_receiving eth1
	send eth0 --count 100
	stop_receiving
	expect_port '.rx | [.frames, .checked, .checked_by] == [100, 100, "checksums"]'
}

# This takes eth1 into the router for good, so it comes last.
test_behind_a_router_only_the_payload_is_compared() {
	. "$SELFTESTS/common/router.sh"
	add_router near far
	on_the_way_out 'protocol ip u32 match u8 3 3 at 37 action pedit ex munge udp sport set 77 pipe action csum udp'
	send_over eth0 eth1 "${V4[@]}" --size imix --payload random
	expect_intact 'source port rewritten'
	in_dut tc 'filter del dev far egress'
	plant_damage
	expect_noticed blocks "${V4[@]}" --size 1518 --payload random
}

QUICK=(swapped_blocks_are_corrupt changed_address_is_corrupt_in_xdp
	changes_by_right_are_reported)
