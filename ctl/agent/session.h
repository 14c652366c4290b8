/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An agent does one host's share of a test. It takes the same requests whether
 * it is this process or "wirerate serve" elsewhere. A process has one agent, so
 * handlers keep their state in static variables.
 */
#ifndef WR_AGENT_SESSION_H
#define WR_AGENT_SESSION_H

#include "agent/measure.h"
#include "base/opt.h"
#include "sys/port.h"

#define PEER_PORT 5301

/* A session that hears nothing for this long, and sees no sign of life, ends. */
#define SESSION_LEASE_NS (4 * NSEC_PER_SEC)

struct session {
	const struct op *const
		*tables; /* of the ops that it serves; ends in NULL */
	int in, out;
	/* Over --stdio: the client has logged in, and has the user's rights. */
	bool trusted;
	unsigned int slot; /* differs among a listener's live sessions */
	u64 deadline; /* when it ends at the latest, or FOREVER */
	activity_fn *sample; /* may be NULL */
	int channel; /* for handover.c; 0 if it has no listener */
};

struct op {
	const char *name; /* NULL ends a table */
	/*
	 * @request has the right types, but is only the client's word. @reply is
	 * sent also on failure. The lease is not watched meanwhile, so be brief.
	 */
	int (*handle)(const void *request, void *reply);
	record_type *request, *reply;
	unsigned int seconds; /* that it may take, if it waits for something */
	bool public; /* a listener serves it too */
};

/* The one that this process serves, while session_run() lasts. */
extern const struct session *agent_session;

/* Serves requests until the client leaves. Fails if it leaves rudely. */
int session_run(const struct session *session);

/* Answers a client that cannot be served with the recorded message. */
void session_decline(int fd);
#define out_of_order() refuse("the request came out of order")

/* Has agent_close() call @undo, once however often it is named. */
void agent_on_close(void (*undo)(void));
/* The end of a session or of a command, however it came. */
void agent_close(void);

/* ports.c: the ports that this agent has been asked for, which it knows by number. */
#define AGENT_PORTS_MAX (2 * PER_PORT_MAX)

enum {
	OP_PORT, /* readies, guards and locks a port, and describes it */
	OP_INSPECT, /* describes it as inspect does, and changes nothing */
	PORT_OPS
};

extern const struct op port_ops[PORT_OPS + 1];

extern struct agent_ports {
	unsigned int n;
	struct port port[AGENT_PORTS_MAX];
	bool receives[AGENT_PORTS_MAX];
} agent_ports;

/* Finds @dev, and guards it unless @force. */
int agent_find_port(const char *dev, bool force, struct port *port);
/* Gives a port that has just been brought up a moment to find its carrier. */
int agent_ready_port(struct port *port);
/* The module also knows the runs of programs that take no locks. */
int agent_lock_alone(const struct port *port, enum lock_mode mode);

/*
 * handover.c: data connections that come to a listener's own port. Behind a port forward no
 * other port may be reachable, and behind a NAT pool their address tells nothing.
 * So each starts with its test's key, by which the listener finds the session and
 * hands it the socket, over a channel that the two share.
 */
#define DATA_KEY_LEN 24
/* A key starts with this, and no request does. */
#define DATA_KEY_MARK 'W'

/* Empty for none. */
struct data_key {
	char text[DATA_KEY_LEN + 1];
};

/* The session's side. Makes a secret @key, which replaces the last. */
int handover_begin(int channel, struct data_key *key);
/* Returns the next connection that came with @key, or -1 as accept() does. */
int handover_take(int channel, const struct data_key *key);

/* The listener's side. Sets @key if the session has made a new one. */
void handover_learn(int channel, struct data_key *key);
/* False if the session has no room for it yet. The caller still closes @fd. */
bool handover_give(int channel, const struct data_key *key, int fd);

/* Takes as long for any two, so that its time gives no key away. */
bool data_keys_match(const struct data_key *a, const struct data_key *b);

/* listener.c: serves anyone who connects, each in a process with no capabilities. */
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
