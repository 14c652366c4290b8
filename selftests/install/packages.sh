#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The main job from installed files, with the module loaded on first use. The
# host compiles the controller; DKMS compiles the module here.
. "$(dirname "$0")/../lib.sh"
. "$SELFTESTS/common/traffic.sh"

HEADERS=$WIRERATE_CACHE/kernels/$LAB_KERNEL/headers

# Makes the guest look like a host with headers, and hides the lab's build.
be_a_host() {
	PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
	cd /
	[[ ! -e /run/modules ]] || return 0
	mkdir -p /run/modules/{upper,work}
	mount -t overlay modules /lib/modules \
		-o lowerdir=/lib/modules,upperdir=/run/modules/upper,workdir=/run/modules/work
	ln -s "$HEADERS" "/lib/modules/$(uname -r)/build"
}

main_job() {
	[[ ! -d /sys/module/wirerate ]]
	send eth0 eth1 --size 256 --count 5000
	expect_port '.tx.nic_frames == 5000'
	rmmod wirerate
}

leftovers() {
	find /usr/{bin,local,src,share/{doc,man,bash-completion}} /lib/{modules/,systemd} \
		/etc /var/lib/dkms -maxdepth 4 -name '*wirerate*' 2>/dev/null || true
}

is_served() {
	[[ $(ss -Hltnp) == *wirerate* ]]
}

# systemd runs as the first process of a namespace, and starts nothing else.
service_runs_confined() {
	local dropin=/run/systemd/system/wirerate.service.d systemd

	mkdir -p $dropin
	printf '[Unit]\nDefaultDependencies=no\n' >$dropin/alone.conf
	container=lab unshare --pid --kill-child --mount-proc \
		/lib/systemd/systemd --unit=wirerate.service &
	systemd=$!
	wait_for 120 is_served
	expect_match 'CapEff:\s+0+\s.*Seccomp:\s+2' "$(<"/proc/$(pidof wirerate)/status")"
	expect_exit 0 wirerate tcp 127.0.0.1 --pattern duplex --flows 2 --time 1 --json
	expect_json '.ok'
	kill -9 $systemd
	wait_for eval '! is_served'
}

test_from_a_clone() {
	on_host git clone -q "file://$ROOT" "$TMP/clone"
	on_host make -s -j2 -C "$TMP/clone" all manual KDIR="$HEADERS" BUILD=build
	be_a_host
	# The guest's clock is only near the host's, so nothing is to be remade.
	make -s -C "$TMP/clone" install BUILD=build -o build/wirerate \
		-o build/wirerate.8 -o module
	main_job
	service_runs_confined
	make -s -C "$TMP/clone" uninstall BUILD=build
	expect_equal "$(leftovers)" ''
}

test_from_the_packages() {
	on_host make -s deb BUILD="$TMP"
	on_host lintian --fail-on error,warning "$TMP"/deb/*.changes
	be_a_host
	dpkg -i "$TMP"/deb/wirerate{,-dkms}_*.deb
	expect_match installed "$(dkms status wirerate)"
	expect_equal "$(find /etc/systemd -name 'wirerate*')" ''
	main_job
	dpkg --purge wirerate wirerate-dkms
	expect_equal "$(leftovers)" ''
}
