// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>

#include "cli/interrupt.h"
#include "host/claim.h"
#include "peer/session.h"

/* A listener's clients often share the loaded link with their test. */
#define PUBLIC_LEASE_NS (15 * NSEC_PER_SEC)
#define CARRIER_WAIT_NS (2 * NSEC_PER_SEC)

int session_port(json_object *request, struct port *port)
{
	int err = port_find(res_str(request, "dev") ?: "", port);

	if (!err && !res_true(request, "force"))
		err = port_guard(port);
	err = err ?: claim_port(port, CLAIM_SHARED);
	return err ?: port_ready(port, CARRIER_WAIT_NS);
}

static int greet(json_object *request, json_object *reply)
{
	res_set_u64(reply, "protocol", PEER_PROTOCOL);
	if (!res_is(request, "op", "hello"))
		return fail("the first request must be 'hello'");
	if (res_num(request, "protocol") != PEER_PROTOCOL)
		return fail("the client speaks protocol version %g, not %d",
			    res_num(request, "protocol"), PEER_PROTOCOL);
	return 0;
}

static int dispatch(const struct session *session, json_object *request,
		    json_object *reply)
{
	const char *op = res_str(request, "op") ?: "";

	for (size_t i = 0; session_handlers[i]; i++) {
		for (const struct handler *h = session_handlers[i]; h->op;
		     h++) {
			if (strcmp(h->op, op) != 0)
				continue;
			if (h->stdio_only && !session->trusted)
				return refuse("'%s' is served only over ssh",
					      op);
			return h->handle(session, request, reply);
		}
	}
	return fail("'%.40s' is not a request that this release knows", op);
}

static u64 lease_end(const struct session *session, bool greeted)
{
	return now_ns() + (greeted && !session->trusted ? PUBLIC_LEASE_NS :
							  SESSION_LEASE_NS);
}

/* A failed request is the client's business, unless it is the hello. */
static int answer(const struct session *session, json_object *request,
		  bool greeted)
{
	json_object *reply = res_new();
	int err, lost;

	err = greeted ? dispatch(session, request, reply) :
			greet(request, reply);
	res_set_bool(reply, "ok", !err);
	if (err) {
		res_set_str(reply, "error", error_message());
		res_set_bool(reply, "refused", err == ERR_REFUSED);
	}
	lost = message_write(session->out, reply, lease_end(session, greeted));
	json_object_put(reply);
	return lost ?: greeted ? 0 : err;
}

static int converse(const struct session *session)
{
	for (bool greeted = false;; greeted = true) {
		u64 deadline = lease_end(session, greeted);
		bool readable = wait_until(deadline, session->in);
		json_object *request;
		int err, waiting;

		if (interrupted())
			return 0;
		if (now_ns() > session->deadline)
			return fail("its time is up");
		if (readable && !ioctl(session->in, FIONREAD, &waiting) &&
		    !waiting)
			return 0;
		err = message_read(session->in, MESSAGE_REQUEST_MAX, deadline,
				   &request);
		if (!err && (request || !greeted))
			err = answer(session, request, greeted);
		json_object_put(request);
		if (err)
			return err;
	}
}

int session_run(const struct session *session)
{
	int err = converse(session);

	for (size_t i = 0; session_handlers[i]; i++)
		for (const struct handler *h = session_handlers[i]; h->op; h++)
			if (h->cleanup)
				h->cleanup();
	return err ? error_prefix(err, "dropped the client") : 0;
}
