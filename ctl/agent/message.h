/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A message is four bytes of big-endian length and that many bytes of one JSON
 * object. A length of zero is a heartbeat, which gets no answer.
 *
 * A request has "op". Its reply has "ok", and when that is false "error" and
 * "refused". The first request is "hello", and both sides' carry "protocol".
 */
#ifndef WR_MESSAGE_H
#define WR_MESSAGE_H

#include <json-c/json.h>

#include "base/json.h"
#include "sys/address.h"

/* Both ends must have the same. A release that changes any message raises it. */
#define PEER_PROTOCOL 2

#define MESSAGE_REQUEST_MAX (64 << 10)
#define MESSAGE_REPLY_MAX (16 << 20)
#define MESSAGE_MEMORY_MAX (256 << 20)
#define MESSAGE_DEPTH_MAX 12

/* Decodes what follows the length. The caller puts @message. */
int message_decode(const void *body, size_t len, json_object **message);

/* A NULL @message is a heartbeat. They fail as read_all() does. */
int message_read(int fd, size_t max, struct timeout timeout,
		 json_object **message);
int message_write(int fd, json_object *message, struct timeout timeout);

/* Sends the record @reply, which may be NULL, with the status @err. */
int message_reply(int fd, const void *reply, int err, struct timeout timeout);

static inline void json_putp(json_object **json)
{
	json_object_put(*json);
}

#endif
