/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps wirerate's commands from spoiling each other. Any number may share a
 * port, but one that resets it, or runs many trials on it, needs it alone.
 * Claims are locks on a file, so they end with the process.
 */
#ifndef WR_CLAIM_H
#define WR_CLAIM_H

#include "sys/port.h"
#include "sys/route.h"

enum claim {
	CLAIM_SHARED,
	CLAIM_RESET, /* alone, until claims_relax() */
	CLAIM_STUDY, /* alone */
};

/* Never weakens a claim that this process has. */
int claim_port(const struct port *port, enum claim claim);
/* The error for a port that another command has. */
int claim_refusal(const struct port *port);
void claims_relax(void);
/* Whether a test address is ours from now on, and not another command's. */
bool claim_address(const struct ip *ip);

#endif
