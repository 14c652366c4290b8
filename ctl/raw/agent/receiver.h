/* SPDX-License-Identifier: GPL-2.0 */
/* A receiver on a port of this host. */
#ifndef WR_RECEIVER_H
#define WR_RECEIVER_H

#include "sys/port.h"
#include "sys/module.h"
#include "raw/agent/direct.h"
#include "raw/agent/snapshot.h"

struct receiver {
	struct port port;
	struct receiver_request plan;
	int socket; /* keeps the port promiscuous, for as long as it is open */
	u32 turns; /* in which it has announced itself */

	bool xdp;
	char xdp_note[256]; /* why not, or what it cannot see */
	struct direct_receiver direct;

	struct receiver_state state;
	struct arrivals arrivals;
	u64 other_before;
	struct group_latency {
		struct wr_hist run, interval;
	} *latency; /* one for each group */

	/* For the timeline. */
	struct poll_state view;
	u64 outages_told;
};

int receiver_attach(struct receiver *r);
int receiver_add(struct receiver *r, struct module *module);
/* Sends a frame from each address, and joins each group, so that a switch knows where they are. */
int receiver_announce(struct receiver *r, bool again);
/* With @turned, the tracks have just ended an interval of latency. */
void receiver_report(struct receiver *r, struct receiver_counts *counts,
		     bool turned);
/* Adds the timeline's part to that, of tracks that were read after @now_ns. */
void receiver_snapshot(struct receiver *r, struct receiver_counts *counts,
		       u64 now_ns, bool interval, bool ended);
void receiver_free(struct receiver *r);
/* Makes @port promiscuous until @fd is closed, which is set even on failure. */
int receiver_accept_all(const struct port *port, int *fd);

#endif
