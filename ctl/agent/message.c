// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>

#include "agent/message.h"
#include "model/model.h"

int message_decode(const void *body, size_t len, json_object **message)
{
	json_tokener *parser;
	size_t used;

	*message = NULL;
	if (len > MESSAGE_REPLY_MAX ||
	    json_parse_cost(body, len) > MESSAGE_MEMORY_MAX)
		return fail(
			"it sent a message that would take over %d MiB of memory",
			MESSAGE_MEMORY_MAX >> 20);
	parser = must(json_tokener_new_ex(MESSAGE_DEPTH_MAX));
	*message = json_parse_strictly(parser, JSON_TOKENER_VALIDATE_UTF8, body,
				       len, &used);
	json_tokener_free(parser);
	if (used == len && json_object_is_type(*message, json_type_object) &&
	    json_is_finite(*message))
		return 0;
	json_object_put(*message);
	*message = NULL;
	return fail("it sent a garbled message");
}

int message_read(int fd, size_t max, struct timeout timeout,
		 json_object **message)
{
	char *body;
	u32 len;
	int err;

	*message = NULL;
	err = read_all(fd, &len, sizeof(len), timeout);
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
	err = read_all(fd, body, len, timeout);
	if (!err)
		err = message_decode(body, len, message);
	free(body);
	return err;
}

int message_write(int fd, json_object *message, struct timeout timeout)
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
	err = write_all(fd, frame, sizeof(*frame) + len, timeout);
	free(frame);
	return err;
}

int message_reply(int fd, const void *reply, int err, struct timeout timeout)
{
	json_object *message __cleanup(json_putp) = NULL;
	DEFINE_LOCAL(reply_status, status);

	status.ok = maybe(!err);
	status.refused = err == ERR_REFUSED;
	status.denied = err == -EPERM;
	set_text(&status.error, err ? error_message() : NULL);
	message = json_encode(&status);
	if (reply)
		json_encode_more(message, reply);
	return message_write(fd, message, timeout);
}
