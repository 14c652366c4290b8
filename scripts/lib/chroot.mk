# SPDX-License-Identifier: GPL-2.0
# Stands in for the headers of a kernel that builds only in its own ../root.

ROOT := $(realpath ../root)

modules:
	@unshare --mount $(if $(filter 0,$(shell id -u)),,--map-root-user) sh -ec ' \
		mount --rbind /proc $(ROOT)/proc; mount --rbind /dev $(ROOT)/dev; \
		mount --bind $(M) $(ROOT)/mnt; \
		chroot $(ROOT) env -u MAKEFLAGS make -s -j$(shell nproc) W=$(W) \
			-C /usr/src/linux-headers-$(shell cat ../release) M=/mnt modules'
