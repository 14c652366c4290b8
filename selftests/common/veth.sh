# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A second host for TCP, in a guest:
#
#   near0 192.0.2.1, 2001:db8::1 ------ far0 192.0.2.2, 2001:db8::2
#                                       in the namespace "far"

NEAR=192.0.2.1 FAR=192.0.2.2 FAR6=2001:db8::2

far() {
	ip netns exec far "$@"
}

make_far_host() {
	[[ ! -e /run/netns/far ]] || return 0
	ip -batch - <<-END
		netns add far
		link add near0 up type veth peer name far0 netns far
		address add $NEAR/24 dev near0
	END
	echo 0 >/proc/sys/net/ipv6/conf/near0/disable_ipv6
	ip address add 2001:db8::1/64 dev near0 nodad
	ip -n far -batch - <<-END
		link set lo up
		link set far0 up
		address add $FAR/24 dev far0
		address add $FAR6/64 dev far0 nodad
	END
}

# 100 Mbit of frames with no FCS carry 100 * 1448 / 1514 = 95.64 Mb/s.
shape() {
	local bucket=(root tbf rate 100mbit burst 16kb latency 50ms)

	tc qdisc replace dev near0 "${bucket[@]}"
	tc -n far qdisc replace dev far0 "${bucket[@]}"
}

unshape() {
	tc qdisc del dev near0 root
	tc -n far qdisc del dev far0 root
}

# far_listens PORT
far_listens() {
	[[ $(far ss -Hltn "sport = $1") ]]
}
