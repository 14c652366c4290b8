/* SPDX-License-Identifier: GPL-2.0 */
/* Small round trips, on the idle path and then beside a load of any kind. */
#ifndef WR_PROBE_PROBE_H
#define WR_PROBE_PROBE_H

#include "agent/host.h"
#include "agent/measure.h"
#include "probe/channel.h"

/* reflector.c: the far end. An agent has room for one, which ends with its session. */
enum {
	PROBE_FRAMES, /* starts one on a bare port */
	PROBE_REPORT,
	PROBE_CLOSE,
	PROBE_OPS
};

extern const struct op probe_ops[PROBE_OPS + 1];

/* Takes over @channel, in place of any that it had. */
int reflector_start(const struct channel *channel);
void reflector_stop(void);

/* prober.c: the near end, for any number of loads on one path. */
struct prober;

struct probe_path {
	struct host *host; /* that reflects */
	bool same_host;
	double link_bps; /* NAN if unknown */
};

/* Takes over @channel and the reflector. It sends nothing yet. */
int prober_open(const struct channel *channel, const struct probe_path *path,
		struct prober **prober);
/* Accepts NULL, and keeps the recorded message. */
void prober_close(struct prober *prober);

/* Measures @load, with probes beside it unless @prober is NULL. */
int measure_probed(struct measurement *load, struct prober *prober,
		   struct run *run, const struct observer *observer);

#endif
