# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a 64-byte frame costs other receivers on eth1. None of them reads it. The
# model keeps their ring full, which suits them best, and times them.

repeat_ns() {
	echo $((0x$(setpci -s 01:00.1 54.l=1a 58.l)))
}

# Has eth1 receive one frame $MANY times. The shell sleeps through the timed half.
repeat_cost() {
	local before

	before=$(repeat_ns)
	setpci -s 01:00.1 48.l=1f 4c.l="$(printf %x "$MANY")"
	wirerate send eth0 --dst-mac 02:00:00:00:98:01 --count 1 >/dev/null && sleep 1.5 &&
		(($(repeat_ns) > before)) &&
		calculate "($(repeat_ns) - $before) / ($MANY / 2)"
}

# Attaching a program resets the port, and so does its end.
# socket_receive_cost MODE COUNT
socket_receive_cost() {
	socket_peers "$@" >/dev/null &
	await_xdp eth1
	repeat_cost
	kill $! 2>/dev/null
	wait
	sleep 5
}

# Busy polling keeps the interrupt off only with these two settings.
xsk_receive_cost() {
	echo 2 >/sys/class/net/eth1/napi_defer_hard_irqs
	echo 200000 >/sys/class/net/eth1/gro_flush_timeout
	socket_receive_cost xsk-recv "$MANY"
	echo 0 | tee /sys/class/net/eth1/{napi_defer_hard_irqs,gro_flush_timeout} >/dev/null
}

testpmd_receiving() {
	testpmd_start "$1" --forward-mode=rxonly --rxd=2048 && sleep 1 && repeat_cost &&
		testpmd_ask quit Bye
	wait
}
