#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Settings that pass through functions and loops. It sets eth0 up, and starts nothing.
readonly FOLDER=/proc/net/pktgen
: "${DEVICE:=eth0}"
size=200

function put {
	local file=$FOLDER/$1 size=1
	shift
	if ! echo "$@" >"$file"; then
		echo "it's refused: $* ($size)" >&2
		exit 1
	fi
}

configure()
{
	for setting in "count 9" "delay 2000000" 'flag UDPSRC_RND'; do
		put "$1" "$setting"
	done
	put "$1" pkt_size $size
}

[[ -d $FOLDER && $(id -u) == 0 ]] || exit 1
put kpktgend_0 add_device "$DEVICE"
put "$DEVICE" burst 5
put pgctrl reset
put kpktgend_0 add_device "$DEVICE"
configure "$DEVICE"
for end in min:100 max:110; do
	case $end in
	min* | first) echo "from $end" ;;
	*) echo "to $end" ;;
	esac
done
put "$DEVICE" udp_src_max 15
