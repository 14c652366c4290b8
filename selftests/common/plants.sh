# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Causes of a slow link, each of which lasts until the case ends. Without a hop
# the ends are eth0 and eth1. With one they are eth0 and h1:
#
#   eth0 ------ eth1 [bridge] h0 ------ h1

# The CPU of a port's threads and interrupts.
cpu_of() {
	[[ $1 == eth0 || ! -d /sys/devices/system/cpu/cpu1 ]] && echo 0 || echo 1
}

add_qdisc() {
	tc qdisc add dev "$1" "${@:2}"
	defer tc qdisc del dev "$1" "$2"
}

add_filters() {
	tc qdisc show dev "$1" ingress | grep -q clsact || add_qdisc "$1" clsact
	printf "filter add dev $1 %s\n" "${@:2}" | tc -batch -
}

# A switch passes frames one by one.
offloads_off() {
	ethtool -K "$1" gro off gso off tso off
	defer ethtool -K "$1" gro on gso on tso on
}

stage_hop() {
	add_veth h
	add_bridge bridge0 eth1 h0
	ethtool -K eth1 gro off
	defer ethtool -K eth1 gro on
	offloads_off h1
}

# stage_delay PORT TIME: of what the host's stack sends there, such as ACKs.
stage_delay() {
	add_qdisc "$1" root netem delay "$2" limit 10000
}

# plant_model PORT OPTION VALUE...
plant_model() {
	local port=$1

	while shift && (($#)); do
		plant "$port" "$1" "$2"
		shift
	done
}

# A changed header would send TCP astray, differently in each run.
plant_corruption() {
	plant "$1" corrupt-offset 300
	plant "$1" corrupt-ppm "$2"
}

plant_qdisc() {
	add_qdisc "$1" root "${@:2}"
}

plant_filter() {
	add_filters "$1" "${*:2}"
}

# A veth would refuse a frame that is too long for its peer, where a switch drops it.
plant_mtu() {
	add_filters "$1" "egress matchall action police mtu $(($2 + 14)) conform-exceed drop/ok"
}

plant_sysctl() {
	local file=/proc/sys/net/ipv4/$1

	defer eval "echo $(<"$file") >$file"
	echo "${*:2}" >"$file"
}

# set_hog PARAMETER 0|1 VALUE
set_hog() {
	local values=(0 0)

	if [[ ! -d /sys/module/wrhog ]]; then
		insmod "${WIRERATE_MODULE%/*}/wrhog.ko"
		defer rmmod wrhog
	fi
	values[$2]=$3
	echo "${values[0]},${values[1]}" >"/sys/module/wrhog/parameters/$1"
}

# plant_hog PORT PERCENT: other work takes that much of the port's CPU.
plant_hog() {
	set_hog busy_ms "$(cpu_of "$1")" "$2"
}

# interrupts_on PORT CPU
interrupts_on() {
	local irq

	for irq in "/sys/class/net/$1/device/msi_irqs"/*; do
		echo "$2" >"/proc/irq/${irq##*/}/smp_affinity_list"
	done
}

# plant_slow_receiver PORT MICROSECONDS: the CPU time that each frame takes.
plant_slow_receiver() {
	set_hog rx_us "${1#eth}" "$2"
}

plant_traffic() {
	local setting thread

	thread=/proc/net/pktgen/kpktgend_$(cpu_of "$1")
	[[ -d /proc/net/pktgen ]] || modprobe pktgen
	echo "add_device $1" >"$thread"
	for setting in "count 0" "pkt_size 1514" "ratep $2" "xmit_mode queue_xmit" \
		"dst 198.18.9.9" "dst_mac 02:00:00:00:99:99"; do
		echo "$setting" >"/proc/net/pktgen/$1"
	done
	echo start >/proc/net/pktgen/pgctrl &
	defer eval "echo stop >/proc/net/pktgen/pgctrl; echo rem_device_all >$thread"
}

# Runs wirerate, stops the process of one end at the first progress line, and
# prints the result.
# held_up near|far SECONDS ARGUMENT...
held_up() {
	local lines pid stopped

	exec {lines}< <(exec wirerate "${@:3}" --json-stream --interval 50ms)
	pid=$! stopped=$!
	read -r -u "$lines" _
	[[ $1 == near ]] || read -r stopped _ <"/proc/$pid/task/$pid/children" || true
	kill -STOP "$stopped"
	sleep "$2"
	kill -CONT "$stopped"
	tail -n 1 <&"$lines"
	wait "$pid"
}
