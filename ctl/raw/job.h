/* SPDX-License-Identifier: GPL-2.0 */
/* A raw run across this host and any far ones: what to do, and how it went. */
#ifndef WR_JOB_H
#define WR_JOB_H

#include "raw/hosts.h"

/* Traffic from one port, to another if it is known. */
struct path {
	struct target from; /* with no device, only receive */
	struct target to; /* with no device, only send */
	json_object *specs; /* an array, with a spec for each stream */
};

enum xdp_recv {
	XDP_RECV_OFF,
	XDP_RECV_TRY,
	XDP_RECV_ON
};

struct job {
	unsigned int nr_paths;
	struct path path[PER_PORT_MAX];
	u64 time_ns; /* FOREVER for no limit */
	u64 wait_ns; /* for stragglers, since the last arrival */
	u64 learn_ns; /* from the learning frames to the start; 0 for briefly */
	double link_bps; /* NAN to believe the ports */
	enum xdp_recv xdp_recv;
	bool duplex, force, quiet;
	bool smooth; /* a late sender gives up its schedule rather than burst */
	bool check_all; /* XDP verifies every frame, however long */
};

/*
 * Fills @result with "ports", as far as the run got. Fails if it could not be
 * done or ended early; a missed rate and loss are left for outcome_of_run() and the marks.
 */
int job_run(const struct job *job, struct hosts *hosts, json_object *result);
void job_free(struct job *job);

#endif
