# SPDX-License-Identifier: GPL-2.0
obj-m := wirerate.o

wirerate-y := $(addprefix kmod/, main.o netlink.o config.o report.o run.o \
	notifier.o port.o sender.o worker.o pace.o cursor.o rx.o)
wirerate-y += $(addprefix kmod/engine/, skb.o ring.o pool.o copy.o \
	offload.o xdp.o)

ccflags-y := -I$(src)/kmod -I$(src)/include
