# SPDX-License-Identifier: GPL-2.0
obj-m := wirerate.o

wirerate-y := $(addprefix kmod/, main.o netlink.o config.o report.o run.o \
	notifier.o port.o sender.o worker.o pace.o cursor.o rx.o verify.o sink.o stray.o)
wirerate-y += $(addprefix kmod/engine/, skb.o ring.o pool.o copy.o \
	offload.o xdp.o direct.o hwqueue.o steer.o)
wirerate-y += $(addprefix kmod/rxq/, queue.o shadow.o match.o)

ccflags-y := -I$(src)/kmod -I$(src)/include

# On a kernel that is too old, compat.h's message must be the first and the last.
ccflags-y += -include $(src)/kmod/compat.h
ccflags-y += $(if $(filter 3.% 4.% 5.% 6.0,$(VERSION).$(PATCHLEVEL)),-Wfatal-errors)
