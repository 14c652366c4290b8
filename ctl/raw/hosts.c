// SPDX-License-Identifier: GPL-2.0
#include "raw/hosts.h"

/* Time to build large pools, or for a link to return after a reset. */
#define SLOW_TIMEOUT_NS (60 * NSEC_PER_SEC)

int host_find(struct hosts *hosts, const char *name, struct host **host)
{
	unsigned int i = 0;
	int err;

	hosts->n = MAX(hosts->n, 1);
	while (i < hosts->n && strcmp(hosts->host[i].name, name) != 0)
		i++;
	if (i == HOSTS_MAX)
		return refuse("more than %d far hosts", HOSTS_MAX - 1);
	*host = &hosts->host[i];
	if (i < hosts->n)
		return 0;
	err = peer_spawn(name, hosts->rsh, &(*host)->peer);
	if (!err)
		snprintf(hosts->host[hosts->n++].name, TARGET_HOST_MAX, "%s",
			 name);
	return err;
}

int host_call(struct host *host, enum site_op op, json_object *request,
	      json_object **reply)
{
	bool slow = op == SITE_ATTACH || op == SITE_ARM;
	static const struct session here = { .trusted = true };
	const struct handler *handler = &site_handlers[op];
	json_object *out;
	int err;

	if (host->peer)
		return peer_call(host->peer, handler->op, request,
				 slow ? SLOW_TIMEOUT_NS : PEER_TIMEOUT_NS,
				 reply);
	out = res_new();
	err = handler->handle(&here, request, out);
	json_object_put(request);
	if (reply)
		*reply = out;
	else
		json_object_put(out);
	return err;
}

bool host_lost(const struct host *host)
{
	return host && host->peer && peer_lost(host->peer);
}

void hosts_close(struct hosts *hosts)
{
	if (hosts->n)
		host_call(hosts->host, SITE_CLOSE, NULL, NULL);
	for (unsigned int i = 0; i < hosts->n; i++)
		peer_close(hosts->host[i].peer);
	hosts->n = 0;
}
