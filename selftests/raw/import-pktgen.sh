#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Stock pktgen and the profile imported from it must send the same traffic.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

CONFIGS=(
	'pkt_size 60'
	'min_pkt_size 100;max_pkt_size 109;udp_src_min 100;udp_src_max 107'
	'min_pkt_size 64;max_pkt_size 70;flag TXSIZE_RND;tos b8'
	'dst_max 10.0.0.9;src_max 10.1.0.4;udp_dst_min 7;udp_dst_max 9'
	'dst_max 10.0.0.9;flag IPDST_RND;udp_src_max 15;flag UDPSRC_RND'
	'src_mac 02:00:00:00:00:fe;src_mac_count 4;dst_mac_count 3;flag MACDST_RND'
	'vlan_id 77;vlan_p 5;pkt_size 40'
	'vlan_id 8;svlan_id 4000;svlan_p 2;pkt_size 1000;flag UDPCSUM'
	'mpls 0001000a,003e8040;imix_weights 70,7 576,4 1500,1'
	'flag IPV6;src6 fd00::1;dst6 fd00::2;dst6_min fd00::10;dst6_max fd00::17;traffic_class 28;pkt_size 90'
)

# Each value of each field, under its run's number. Our outer tag is 802.1ad.
# shellcheck disable=SC2016 # awk expands it
SETS='awk -F "\t" "{
	for (i = 1; i <= NF; i++)
		for (k = split(\$i, v, \",\"); k; k--)
			print int((NR - 1) / 300), (i == 2 ? 1 : i), v[k]
}" | sort -u'
FIELDS=(ieee8021ad.id vlan.id frame.len eth.{src,dst} mpls.label
	{ip,ipv6}.{src,dst} ip.{ttl,dsfield.dscp} ipv6.tclass.dscp
	udp.{srcport,dstport} pktgen.magic)

settings() {
	local each

	IFS=';' read -ra each <<<"$1"
	printf '%s\n' 'count 300' "dst_mac $MAC1"
	[[ $1 == *IPV6* ]] || printf '%s\n' 'dst 10.0.0.1' 'src_min 10.1.0.1'
	printf '%s\n' "${each[@]}"
}

# imported KIND: sends every profile that comes from files of that kind.
imported() {
	local i

	capture_start eth0
	for i in "${!CONFIGS[@]}"; do
		on_host "$BUILD/wirerate" import-pktgen "$TMP/$1$i" >"$TMP/profile"
		expect_exit 0 wirerate send eth0 --profile "$TMP/profile" --cpus 0
	done
	digest eth0 "$SETS" "${FIELDS[@]}" >"$TMP/$1.sets"
	diff "$TMP/pktgen.sets" "$TMP/$1.sets"
}

test_imported_profiles_send_what_pktgen_does() {
	local i setting

	modprobe pktgen
	capture_start eth0
	for i in "${!CONFIGS[@]}"; do
		echo rem_device_all >/proc/net/pktgen/kpktgend_0
		echo add_device eth0 >/proc/net/pktgen/kpktgend_0
		settings "${CONFIGS[i]}" >"$TMP/commands$i"
		while read -r setting; do
			echo "$setting" >/proc/net/pktgen/eth0
		done <"$TMP/commands$i"
		echo "$(</proc/net/pktgen/eth0)" >"$TMP/report$i"
		echo start >/proc/net/pktgen/pgctrl
	done
	digest eth0 "$SETS" "${FIELDS[@]}" >"$TMP/pktgen.sets"
	expect_match '9 [0-9]+ fd00::17' "$(<"$TMP/pktgen.sets")"
	imported commands
	imported report
}

# Prints a profile's settings, but for the CPU, which a report does not have.
profile_of() {
	on_host "$BUILD/wirerate" import-pktgen "$1" | grep -v '^#\|^cpus' | sort
}

test_scripts_mean_what_they_do_when_they_are_run() {
	local script

	modprobe pktgen
	ln -sf /usr/bin/env /run/lab/bin/sudo
	defer rm /run/lab/bin/sudo
	for script in "$SELFTESTS"/common/pktgen/*.sh; do
		echo reset >/proc/net/pktgen/pgctrl
		bash "$script"
		echo "$(</proc/net/pktgen/eth0)" >"$TMP/report"
		expect_equal "$(profile_of "$script")" \
			"$(profile_of "$TMP/report" | grep -v '^src-mac')"
	done
}

# Only that kernel's tree has them.
if [[ $LAB_KERNEL == debug ]]; then
	test_the_kernels_samples_import_as_the_refusal_says() {
		local samples=("$WIRERATE_CACHE"/kernels/debug/headers/samples/pktgen/pktgen_sample*.sh)
		local sample sent

		modprobe pktgen
		expect_equal ${#samples[@]} 6
		sent=$(</sys/class/net/eth0/statistics/tx_packets)
		for sample in "${samples[@]}"; do
			expect_exit 2 wirerate import-pktgen "$sample"
			expect_match 'import-pktgen /proc/net/pktgen/DEV.*APPEND=yes' "$ERR"
			# The sixth needs a port with an interrupt for each queue.
			[[ $sample != *sample06* ]] || continue
			echo reset >/proc/net/pktgen/pgctrl
			APPEND=yes "$sample" -i eth0 -m "$MAC1" -d 10.0.0.1 -s 200 -n 50
			expect_exit 0 wirerate import-pktgen /proc/net/pktgen/eth0*
			expect_match 'dev = eth0.*dst = 10.0.0.1.*size = 204.count = 50' "$OUT"
		done
		expect_equal "$(</sys/class/net/eth0/statistics/tx_packets)" "$sent"
	}
fi
