// SPDX-License-Identifier: GPL-2.0
#include <sys/ioctl.h>
#include <wirerate/version.h>

#include "agent/message.h"
#include "agent/session.h"
#include "base/format.h"

/* A listener's clients often share the loaded link with their test. */
#define PUBLIC_LEASE_NS (15 * NSEC_PER_SEC)
#define UNDO_MAX 8

const struct session *agent_session;
static void (*undoers[UNDO_MAX])(void);

void agent_on_close(void (*undo)(void))
{
	size_t i = 0;

	while (undoers[i] && undoers[i] != undo)
		i++;
	undoers[i] = undo;
}

void agent_close(void)
{
	for (size_t i = 0; i < UNDO_MAX && undoers[i]; i++)
		undoers[i]();
	memset(undoers, 0, sizeof(undoers));
}

/* The hello alone is read loosely, so that any version learns of the mismatch. */
static int greet(const char *name, json_object *request, void **reply)
{
	struct hello *ours = record_new(hello_type);
	DEFINE_LOCAL(hello, theirs);

	ours->protocol = PEER_PROTOCOL;
	*reply = ours;
	json_decode(request, &theirs, NULL);
	if (strcmp(name, "hello") != 0)
		return fail("the first request must be 'hello'");
	if (theirs.protocol != PEER_PROTOCOL)
		return fail(
			"the client speaks protocol version %g, and this wirerate "
			"version %d; install wirerate " WIRERATE_VERSION
			" on both hosts",
			theirs.protocol, PEER_PROTOCOL);
	return 0;
}

static const struct op *find_op(const struct session *session, const char *name)
{
	for (const struct op *const *table = session->tables; *table; table++)
		for (const struct op *op = *table; op->name; op++)
			if (!strcmp(op->name, name))
				return op;
	return NULL;
}

static int dispatch(const struct session *session, const char *name,
		    json_object *request, void **reply)
{
	const struct op *op = find_op(session, name);
	void *in;
	int err;

	if (!op)
		return refuse("'%.40s' is not a request", name);
	if (!op->public && !session->trusted)
		return refuse("'%s' is served only over ssh", name);
	in = record_new(op->request);
	*reply = record_new(op->reply);
	err = json_decode_request(request, in) ?: op->handle(in, *reply);
	record_free(in);
	return err;
}

static struct timeout lease(const struct session *session, bool greeted,
			    struct liveness *liveness)
{
	return timeout_in(greeted && !session->trusted ? PUBLIC_LEASE_NS :
							 SESSION_LEASE_NS,
			  liveness);
}

/* Answers one request. Only a failed hello ends the session. */
static int answer(const struct session *session, json_object *request,
		  bool greeted, struct liveness *liveness)
{
	const char *name = TEXTF(
		"%s",
		json_object_get_string(json_object_object_get(request, "op")) ?:
			"");
	void *reply = NULL;
	int err, lost;

	if (request)
		json_object_object_del(request, "op");
	if (greeted)
		err = dispatch(session, name, request, &reply);
	else
		err = greet(name, request, &reply);
	lost = message_reply(session->out, reply, err,
			     lease(session, greeted, liveness));
	record_free(reply);
	return lost ?: greeted ? 0 : err;
}

static bool await_request(const struct session *session,
			  struct timeout *timeout)
{
	for (;;) {
		u64 end = MIN(timeout_end(timeout), session->deadline);

		if (wait_until(MIN(end, now_ns() + NSEC_PER_SEC), session->in))
			return true;
		if (interrupted() || now_ns() >= end)
			return false;
	}
}

static int converse(const struct session *session)
{
	struct liveness liveness = { session->in, session->sample };

	for (bool greeted = false;; greeted = true) {
		struct timeout timeout = lease(session, greeted, &liveness);
		bool readable = await_request(session, &timeout);
		json_object *request;
		int err, waiting;

		if (interrupted())
			return 0;
		if (now_ns() > session->deadline)
			return fail("its time is up");
		if (readable && !ioctl(session->in, FIONREAD, &waiting) &&
		    !waiting)
			return 0;
		err = message_read(session->in, MESSAGE_REQUEST_MAX, timeout,
				   &request);
		if (!err && (request || !greeted))
			err = answer(session, request, greeted, &liveness);
		json_object_put(request);
		if (err)
			return err;
	}
}

int session_run(const struct session *session)
{
	int err;

	agent_session = session;
	err = converse(session);
	agent_close();
	return error_prefix(err, "dropped the client");
}

void session_decline(int fd)
{
	message_reply(fd, NULL, ERR_FAILED, timeout_in(0, NULL));
}
