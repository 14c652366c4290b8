// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "agent/host.h"
#include "agent/peer.h"

/* The first is this process. */
static struct host hosts[HOSTS_MAX];
static unsigned int nr_hosts = 1;

static int add(const char *name, struct peer *peer, struct host **host)
{
	if (nr_hosts == HOSTS_MAX) {
		peer_close(peer);
		return refuse("more than %d far hosts", PER_PORT_MAX);
	}
	*host = &hosts[nr_hosts++];
	snprintf((*host)->name, sizeof((*host)->name), "%s", name);
	(*host)->peer = peer;
	return 0;
}

static int spawn(const char *name, const struct login *login,
		 struct host **host)
{
	struct peer *peer;
	int err = peer_spawn(name, login, &peer);

	return err ? err : add(name, peer, host);
}

int host_open(const char *name, const struct login *login, struct host **host)
{
	for (*host = hosts; *host < hosts + nr_hosts; ++*host)
		if (!strcmp((*host)->name, name))
			return 0;
	*host = NULL;
	return spawn(name, login, host);
}

int host_open_child(struct host **host)
{
	return spawn("", &(struct login){}, host);
}

int host_adopt(int fd, const char *name, struct host **host)
{
	struct peer *peer;
	int err = peer_open(fd, name, &(struct shell){}, &peer);

	return err ? err : add(name, peer, host);
}

void hosts_close(void)
{
	agent_close();
	while (nr_hosts > 1)
		peer_close(hosts[--nr_hosts].peer);
}

int host_call(struct host *host, const struct op *op, const void *request,
	      void *reply)
{
	static const struct session here = { .trusted = true };
	void *out = reply ?: record_new(op->reply);
	int err;

	request = request ?: record_blank(op->request);
	assert(record_table(request) == op->request() &&
	       record_table(out) == op->reply());
	record_clear(out);
	if (host->peer)
		err = peer_call(host->peer, op, request, out);
	else
		err = op->handle(&here, request, out);
	if (!reply)
		record_free(out);
	return err;
}

void host_watch(struct host *host, activity_fn *sample, void *arg)
{
	if (host && host->peer)
		peer_watch(host->peer, sample, arg);
}

bool host_lost(const struct host *host)
{
	return host && host->peer && peer_lost(host->peer);
}
