/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The far end's side of a session. Each session has a process to itself, so
 * handlers keep their state in static variables.
 */
#ifndef WR_SESSION_H
#define WR_SESSION_H

#include "host/port.h"
#include "peer/message.h"

/* A session that hears nothing for this long cleans up and ends. */
#define SESSION_LEASE_NS (4 * NSEC_PER_SEC)

struct session {
	int in, out;
	/* Over --stdio: the client has logged in, and has the user's rights. */
	bool trusted;
	unsigned int slot; /* differs among a listener's live sessions */
	u64 deadline; /* when it ends at the latest, or FOREVER */
};

struct handler {
	const char *op; /* NULL ends a table */
	/*
	 * @request is the client's word and may hold anything. @reply is sent
	 * also on failure. The lease is not watched meanwhile, so be brief.
	 */
	int (*handle)(const struct session *session, json_object *request,
		      json_object *reply);
	bool stdio_only;
	/* Runs when the session ends, however it ends, used or not. */
	void (*cleanup)(void);
};

/* The tables of handlers, ending in NULL. */
extern const struct handler *const session_handlers[];

/* Serves requests until the client leaves. Fails if it leaves rudely. */
int session_run(const struct session *session);
/* Finds, claims and readies the request's "dev", and guards it unless "force". */
int session_port(json_object *request, struct port *port);

#endif
