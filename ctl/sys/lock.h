/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps wirerate's commands from spoiling each other. Any number may share a
 * port, but one that resets it, or runs many trials on it, needs it alone.
 * They are byte locks on one file, so they end with the process.
 */
#ifndef WR_LOCK_H
#define WR_LOCK_H

#include "sys/port.h"
#include "sys/route.h"

enum lock_mode {
	LOCK_SHARED,
	LOCK_RESET, /* alone, until locks_relax() */
	LOCK_STUDY, /* alone */
};

/* Never weakens a lock that this process has. */
int lock_port(const struct port *port, enum lock_mode mode);
/* The error for a port that another command has. */
int lock_refusal(const struct port *port);
void locks_relax(void);
/* Whether a test address is ours from now on, and not another command's. */
bool lock_address(const struct ip *ip);

#endif
