/* SPDX-License-Identifier: GPL-2.0 */
/* Serves anyone who connects, each in a process with no capabilities. */
#ifndef WR_LISTENER_H
#define WR_LISTENER_H

#include "agent/measure.h"
#include "agent/session.h"

#define LISTENER_CLIENTS_MAX 256

struct listener {
	const struct op *const *tables;
	activity_fn *sample;
	const struct observer *observer;
	const char *bind; /* NULL for every address */
	u64 port; /* 0 for any free one */
	u64 max_clients, max_time_ns;
	bool once;
};

/* Returns on interruption, or with @once after one client's session. */
int listener_run(const struct listener *listener, struct service *result);

#endif
