/* SPDX-License-Identifier: GPL-2.0 */
/* A receiver on a port of this host. */
#ifndef WR_RECEIVER_H
#define WR_RECEIVER_H

#include "sys/port.h"
#include "sys/module.h"
#include "raw/arrivals.h"

struct receiver {
	struct port port;
	struct receiver_request plan;
	int socket; /* keeps the port promiscuous, for as long as it is open */

	bool xdp, checks;
	char xdp_note[256]; /* why not, or what it cannot see */

	struct receiver_state state;
	struct arrivals arrivals;
	u64 other_before;
};

int receiver_attach(struct receiver *r);
int receiver_add(struct receiver *r, struct module *module);
/* Sends a frame from each address, so that a switch knows where it is. */
int receiver_announce(const struct receiver *r, bool again);
void receiver_report(struct receiver *r, struct receiver_counts *counts);
void receiver_free(struct receiver *r);
/* Makes @port promiscuous until @fd is closed, which is set even on failure. */
int receiver_accept_all(const struct port *port, int *fd);

#endif
