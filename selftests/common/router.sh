# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for the suites
#
# A Linux device in the namespace "dut". The model's second port becomes its
# "near", and a veth takes the name eth1:
#
#   eth0 ------ near [router or switch] far ------ eth1

V4=(--gateway '198.18.0.254,198.19.0.254')
V6=(--gateway '2001:2::fe,2001:2:0:1::fe')

dut() {
	ip netns exec dut "$@"
}

make_device() {
	[[ ! -e /run/netns/dut ]] || return 0
	echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
	ip -batch - <<-END
		netns add dut
		link set eth1 netns dut name near
		link add eth1 up type veth peer name far netns dut
	END
	dut sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.all.rp_filter=1 \
		net.ipv6.conf.{all.forwarding=1,{all,near,far}.accept_dad=0}
	ip -n dut -batch - <<<$'link set near up\nlink set far up'
	dut ethtool -K near gro off
	wait_for is_up eth0
}

# in_dut ip|tc COMMAND...
in_dut() {
	printf '%s\n' "${@:2}" | "$1" -n dut -batch -
}

clear_device() {
	printf '%s\n' 'qdisc del dev far '{root,clsact} | tc -n dut -force -batch - || true
	in_dut ip 'address flush dev '{near,far}' scope global' 'neigh flush all'
}

# add_router [NEAR FAR]: on those two of its links.
add_router() {
	local near=${1:-near} far=${2:-far}

	make_device
	defer clear_device
	in_dut ip "address add 198.18.0.254/24 dev $near" \
		"address add 198.19.0.254/24 dev $far" \
		"address add 2001:2::fe/64 dev $near nodad" \
		"address add 2001:2:0:1::fe/64 dev $far nodad"
}

# set_dut NAME VALUE USUAL: a sysctl, until the case ends.
set_dut() {
	dut sysctl -qw "$1=$2"
	defer dut sysctl -qw "$1=$3"
}

# on_the_way_out FILTER: at the far side of the device.
on_the_way_out() {
	in_dut tc 'qdisc replace dev far clsact' "filter add dev far egress $*"
}

# How many packets the router has forwarded, by its own count.
# shellcheck disable=SC2016 # awk expands them
forwarded() {
	dut awk '$1 == "Ip:" && $2 ~ /^[0-9]/ { n += $7 }
		$1 == "Ip6OutForwDatagrams" { n += $2 } END { print n }' \
		/proc/net/snmp /proc/net/snmp6
}
