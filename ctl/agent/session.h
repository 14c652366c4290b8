/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An agent does one host's share of a test. It takes the same requests whether
 * it is this process or "wirerate serve" elsewhere. A process has one agent, so
 * handlers keep their state in static variables.
 */
#ifndef WR_AGENT_SESSION_H
#define WR_AGENT_SESSION_H

#include "model/model.h"
#include "sys/liveness.h"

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
	int channel; /* for handover.h; 0 if it has no listener */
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

#endif
