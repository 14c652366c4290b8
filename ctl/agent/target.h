/* SPDX-License-Identifier: GPL-2.0 */
/* The other end of a cable, as --to names it. */
#ifndef WR_TARGET_H
#define WR_TARGET_H

#include "base/error.h"
#include "sys/route.h"

#define TARGET_HOST_MAX 320

struct target {
	/* [user@]host as ssh takes it, with no brackets; empty for this host. */
	char host[TARGET_HOST_MAX];
	char dev[PORT_NAME_SIZE];
};

/*
 * eth1, host:eth1, user@host:eth1 or user@[2001:db8::1]:eth1. A host that a
 * shell could take for code, or ssh for an option, is refused.
 */
int target_parse(const char *text, struct target *target);

/* A port of this host. */
int target_local(const char *dev, struct target *target);

#endif
