/* SPDX-License-Identifier: GPL-2.0 */
/* Reaches a host's agent, in this process or over a session. */
#ifndef WR_AGENT_HOST_H
#define WR_AGENT_HOST_H

#include "agent/ports.h"
#include "agent/shell.h"
#include "agent/target.h"

/* Enough for any request that does not itself wait. */
#define HOST_TIMEOUT_NS (10 * NSEC_PER_SEC)
#define HOSTS_MAX (PER_PORT_MAX + 2)

struct host;

/* Logs in, unless this command has done so already. */
int host_open(const char *name, const struct login *login, struct host **host);
/* Starts a second agent on this host, as a child process. */
int host_open_child(struct host **host);
/* Takes over @fd, which is connected to a listening server called @name. */
int host_adopt(int fd, const char *name, struct host **host);
/* Closes every agent, and gives the far ones time to clean up. */
void hosts_close(void);

/*
 * @request and @reply are of the op's types, and either may be NULL. A failure
 * may come with figures. A lost host fails every later call.
 */
int host_call(struct host *host, const struct op *op, const void *request,
	      void *reply);
/* From now on, calls wait while @sample finds signs of life. Both may be NULL. */
void host_watch(struct host *host, activity_fn *sample, void *arg);
/* Both accept NULL. This process has no name. */
const char *host_name(const struct host *host);
bool host_lost(const struct host *host);

#endif
