/* SPDX-License-Identifier: GPL-2.0 */
/* Hosts, and the links between their ports. */
#ifndef WR_AGENT_LINK_H
#define WR_AGENT_LINK_H

#include <sys/types.h>

#include "agent/session.h"
#include "sys/responder.h"

#define TARGET_HOST_MAX 320

/* The other end of a cable, as --to names it. */
struct target {
	/* [user@]host as ssh takes it, with no brackets; empty for this host. */
	char host[TARGET_HOST_MAX];
	char dev[PORT_NAME_SIZE];
};

/*
 * eth1, host:eth1, user@host:eth1 or user@[2001:db8::1]:eth1. A host that a
 * shell could take for code, or ssh for an option, is refused.
 */
int target_parse(const char *text, struct target *target);

/* A port of this host. */
int target_local(const char *dev, struct target *target);

/* shell.c: the child process that leads to "wirerate serve --stdio". */

/* How to start a far end. NULL is the default for each. */
struct login {
	/* It is split into words as a shell would, but no shell runs. */
	const char *rsh;
	/* It is split only at spaces; the far shell does the rest. */
	const char *program;
};

struct shell {
	pid_t pid; /* 0 when there is no child */
	int log; /* a file that holds its stderr */
};

/* Returns a socket to the child's stdin and stdout, or an error. */
int shell_start(struct shell *shell, const char *host,
		const struct login *login);
/* The last line of its stderr; false if there is none. */
bool shell_last_words(const struct shell *shell, char *line, size_t size);
/* Reaps the child, by force if need be; when @patient, only after a while. */
void shell_end(struct shell *shell, bool patient);

/* host.c: reaches a host's agent, in this process or over a session. */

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

/*
 * link.c: two ports and what lies between them. A command opens its links once. Their
 * locks, logins and XDP programs then last until hosts_close().
 */

/* Of one command: enough for a mesh of 32 ports. */
#define LINKS_MAX 1024

/* As the user gave them. Zeros are the defaults. */
struct link_options {
	const char *dev, *to; /* either may be NULL, for a link with one end */
	const char *rsh, *far_program; /* as in struct login */
	const char *gateway;
	double bps; /* 0 to believe the ports */
	bool force, one_way;
};

struct endpoint {
	struct target at;
	struct host *host; /* NULL if the link has no such end */
	struct port_info port;
	/* An end of an earlier link with the same name, which saves asking again; or NULL. */
	const struct endpoint *like;
	struct station_reply station; /* see link_join() */
	/* From raw_plan_queues(): XDP is to be attached, or why it is left off. */
	bool xdp;
	char *no_xdp;
};

struct link {
	struct link_options options;
	const struct observer *observer; /* once it is open */
	struct endpoint end[2]; /* by side */
	double bps; /* the slower port's, unless the user knows better; or NAN */
	struct subnet subnet[2]; /* by side, if it has gateways */
	struct tags tags; /* of all that is sent beside the test's own frames */
};

/* Reads the names, and touches nothing. Free @link also on failure. */
int link_init(struct link *link, const struct link_options *options);
/* Logs in, and finds, guards and locks the ports. A study or a router may wait for a carrier. */
int link_open(struct link *link, enum lock_mode mode,
	      const struct observer *observer);
/* Adds its speed to @run. Fails with -ENOLINK if a port is slower than --link says. */
int link_note_speed(const struct link *link, struct run *run);
void link_free(struct link *link);

/* Asks an op of one end that takes a port_request, whose name it fills in. */
int link_call(const struct link *link, enum side side, const struct op *op,
	      struct port_request *request, void *reply);
int link_inspect(const struct link *link, enum side side,
		 struct inspected_port *port);

static inline bool link_has(const struct link *link, enum side side)
{
	return *link->end[side].at.dev;
}

static inline bool link_is_local(const struct link *link)
{
	return !*link->end[FAR].at.host;
}

static inline bool same_name(const struct endpoint *a, const struct endpoint *b)
{
	return !strcmp(a->at.dev, b->at.dev) && !strcmp(a->at.host, b->at.host);
}

static inline bool same_port(const struct endpoint *a, const struct endpoint *b)
{
	return a->host && a->host == b->host && a->port.port == b->port.port;
}

/* gateway.c: a link with a router in it. Each end joins the subnet of the gateway on its side. */
enum {
	GATEWAY_JOIN, /* finds the gateway and free addresses, and answers for them */
	GATEWAY_INTRODUCE, /* tells the gateway where they are */
	GATEWAY_TRACE, /* sends it a few packets to forward */
	GATEWAY_STATE,
	GATEWAY_LEAVE,
	GATEWAY_OPS
};

/* gateway_ops.c */
extern const struct op gateway_ops[GATEWAY_OPS + 1];
/* For a station of this process: the gateway's MAC address, which another thread updates. */
const u64 *station_next_hop(u64 station);

/*
 * Sets the station of that end, which lasts until link_leave() or hosts_close().
 * The caller says in @request which addresses it needs.
 */
int link_join(struct link *link, enum side side, struct join_request *request);
/* These two do nothing for a link that has not joined. */
void link_introduce(const struct link *link);
/* Leaves both subnets, and adds each end's report to any @gateways. It keeps the error message. */
void link_leave(struct link *link, struct station_info_array *gateways);

/*
 * Checks every joined end. Fails with -EADDRINUSE if another host has taken one of our
 * addresses.
 */
int gateways_check(void);
bool gateways_are_joined(void);

/* Finds why nothing from @from arrives. It always fails, and says how far packets get. */
int link_trace(const struct link *link, enum side from, const char *what);

static inline bool link_is_routed(const struct link *link)
{
	return link->options.gateway;
}

#endif
