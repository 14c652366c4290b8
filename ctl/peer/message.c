// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include <json-c/json_visit.h>

#include "cli/interrupt.h"
#include "peer/message.h"

/* After an interruption, enough to fetch the last figures. */
#define GRACE_NS (3 * NSEC_PER_SEC)
#define NAP_MAX_MS 1000

/* The parser lets NaN in, which would then make our own output invalid. */
static int check_number(json_object *o, int flags, json_object *parent,
			const char *key, size_t *index, void *arg)
{
	if (json_object_is_type(o, json_type_double) &&
	    !isfinite(json_object_get_double(o)))
		return JSON_C_VISIT_RETURN_ERROR;
	return JSON_C_VISIT_RETURN_CONTINUE;
}

int message_decode(const void *body, size_t len, json_object **message)
{
	json_tokener *parser;
	bool whole;

	*message = NULL;
	if (len > MESSAGE_REPLY_MAX ||
	    res_parse_cost(body, len) > MESSAGE_MEMORY_MAX)
		return fail(
			"it sent a message that would take over %d MiB of memory",
			MESSAGE_MEMORY_MAX >> 20);
	parser = must(json_tokener_new_ex(MESSAGE_DEPTH_MAX));
	json_tokener_set_flags(parser, JSON_TOKENER_STRICT |
					       JSON_TOKENER_VALIDATE_UTF8);
	*message = json_tokener_parse_ex(parser, body, (int)len);
	whole = json_tokener_get_parse_end(parser) == len;
	json_tokener_free(parser);
	if (whole && json_object_is_type(*message, json_type_object) &&
	    !json_c_visit(*message, 0, check_number, NULL))
		return 0;
	json_object_put(*message);
	*message = NULL;
	return fail("it sent a garbled message");
}

static int await(int fd, short event, u64 *deadline)
{
	struct pollfd watch = { .fd = fd, .events = event };

	for (;;) {
		u64 now = now_ns(), left;

		if (interrupted())
			*deadline = MIN(*deadline, now + GRACE_NS);
		left = *deadline > now ? *deadline - now : 0;
		left = DIV_ROUND_UP(left, NSEC_PER_MSEC);
		if (poll(&watch, 1, (int)MIN(left, NAP_MAX_MS)) > 0)
			return 0;
		if (!left)
			return fail("%s", interrupted() ?
						  "the wait was interrupted" :
						  "it went silent");
	}
}

static int check_transfer(ssize_t n)
{
	if (n > 0 || (n < 0 && (errno == EINTR || errno == EAGAIN)))
		return 0;
	if (!n || errno == EPIPE || errno == ECONNRESET)
		return fail("it closed the connection");
	return fail("%m");
}

int stream_read(int fd, void *data, size_t len, u64 deadline)
{
	for (size_t done = 0; done < len;) {
		ssize_t n;

		if (await(fd, POLLIN, &deadline))
			return ERR_FAILED;
		n = read(fd, (char *)data + done, len - done);
		if (check_transfer(n))
			return ERR_FAILED;
		done += MAX(n, 0);
	}
	return 0;
}

int stream_write(int fd, const void *data, size_t len, u64 deadline)
{
	for (size_t done = 0; done < len;) {
		const char *rest = (const char *)data + done;
		ssize_t n;

		if (await(fd, POLLOUT, &deadline))
			return ERR_FAILED;
		n = send(fd, rest, len - done, MSG_DONTWAIT | MSG_NOSIGNAL);
		/* A writable pipe takes this much without blocking. */
		if (n < 0 && errno == ENOTSOCK)
			n = write(fd, rest, MIN(len - done, PIPE_BUF));
		if (check_transfer(n))
			return ERR_FAILED;
		done += MAX(n, 0);
	}
	return 0;
}

int message_read(int fd, size_t max, u64 deadline, json_object **message)
{
	char *body;
	u32 len;
	int err;

	*message = NULL;
	err = stream_read(fd, &len, sizeof(len), deadline);
	if (err || !len)
		return err;
	if (ntohl(len) > max)
		return fail("it sent '%.4s', which does not start a message "
			    "of at most %zu bytes",
			    (char *)&len, max);
	len = ntohl(len);
	body = malloc(len);
	if (!body)
		return fail("there is no memory for its message");
	err = stream_read(fd, body, len, deadline);
	err = err ?: message_decode(body, len, message);
	free(body);
	return err;
}

int message_write(int fd, json_object *message, u64 deadline)
{
	const char *body = "";
	size_t len = 0;
	u32 *frame;
	int err;

	if (message)
		body = json_object_to_json_string_length(
			message, JSON_C_TO_STRING_PLAIN, &len);
	frame = body ? malloc(sizeof(*frame) + len) : NULL;
	if (!frame)
		return fail("there is no memory for a message");
	*frame = htonl(len);
	memcpy(frame + 1, body, len);
	err = stream_write(fd, frame, sizeof(*frame) + len, deadline);
	free(frame);
	return err;
}
