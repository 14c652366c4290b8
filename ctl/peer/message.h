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

#include "cli/error.h"
#include "result.h"

#define PEER_PROTOCOL 1
#define PEER_PORT 5301

#define MESSAGE_REQUEST_MAX (64 << 10)
#define MESSAGE_REPLY_MAX (16 << 20)
#define MESSAGE_MEMORY_MAX (256 << 20)
#define MESSAGE_DEPTH_MAX 12

/* Decodes what follows the length. The caller puts @message. */
int message_decode(const void *body, size_t len, json_object **message);

/*
 * These return 0 or fail with a clause that says what the other side did, such
 * as "it closed the connection". An interruption brings @deadline close.
 */
int stream_read(int fd, void *data, size_t len, u64 deadline);
int stream_write(int fd, const void *data, size_t len, u64 deadline);
/* A NULL @message is a heartbeat. */
int message_read(int fd, size_t max, u64 deadline, json_object **message);
int message_write(int fd, json_object *message, u64 deadline);

#endif
