/* SPDX-License-Identifier: GPL-2.0 */
/* Reaches a site, in this process or over ssh. */
#ifndef WR_HOSTS_H
#define WR_HOSTS_H

#include "cli/opt.h"
#include "peer/peer.h"
#include "peer/target.h"
#include "raw/site.h"

#define HOSTS_MAX (PER_PORT_MAX + 1)

/* Connections last from one job to the next. The first host is this one. */
struct hosts {
	const char *rsh;
	unsigned int n;
	struct host {
		char name[TARGET_HOST_MAX];
		struct peer *peer;
		bool used; /* by the job in hand */
		json_object *poll; /* its latest answer to SITE_POLL */
	} host[HOSTS_MAX];
};

int host_find(struct hosts *hosts, const char *name, struct host **host);
/* Takes over @request. The caller puts @reply, if it asks for one. */
int host_call(struct host *host, enum site_op op, json_object *request,
	      json_object **reply);
/* Accepts NULL. */
bool host_lost(const struct host *host);
void hosts_close(struct hosts *hosts);

#endif
