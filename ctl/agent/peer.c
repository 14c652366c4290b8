// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>
#include <unistd.h>
#include <wirerate/version.h>

#include "agent/host.h"
#include "agent/message.h"
#include "agent/peer.h"
#include "base/interrupt.h"
#include "sys/address.h"

#define HEARTBEAT_NS (500 * NSEC_PER_MSEC)
/* Someone may have to type a password. */
#define LOGIN_TIMEOUT_NS (120 * NSEC_PER_SEC)
#define CHATTER_MAX (64 << 10)
/* The first byte from an iperf3 server that is free, and from one that is busy. */
#define IPERF3_FREE 9
#define IPERF3_BUSY 255

struct peer {
	int fd;
	char *name;
	char *lost; /* the message, once the session is of no more use */
	struct shell shell;
	struct liveness liveness;
	struct hello hello; /* its answer */

	pthread_t heart;
	pthread_mutex_t lock; /* covers writing to @fd, and @beating */
	pthread_cond_t wake;
	bool beating;
};

static void *beat(void *arg)
{
	struct peer *peer = arg;

	pthread_mutex_lock(&peer->lock);
	while (peer->beating)
		if (!cond_wait_until(&peer->wake, &peer->lock,
				     now_ns() + HEARTBEAT_NS) &&
		    message_write(peer->fd, NULL,
				  timeout_in(HOST_TIMEOUT_NS, NULL)))
			break;
	pthread_mutex_unlock(&peer->lock);
	return NULL;
}

static int lose(struct peer *peer)
{
	char words[400];

	if (shell_last_words(&peer->shell, words, sizeof(words)))
		error_set("%s (%s)", error_message(), words);
	if (peer->beating)
		error_prefix(ERR_FAILED, "lost the far end, %s", peer->name);
	else if (peer->shell.pid)
		error_set("cannot start 'wirerate serve --stdio' on %s: %s; "
			  "check that you can log in there, and that wirerate "
			  "is on the PATH or named by --wirerate-path",
			  peer->name, error_message());
	else
		error_set("%s does not answer as 'wirerate serve' does: %s",
			  peer->name, error_message());
	peer->lost = must(strdup(error_message()));
	return ERR_FAILED;
}

/* A login may print text first. That has no NUL, with which a reply starts. */
static int skip_chatter(struct peer *peer, struct timeout timeout)
{
	for (size_t n = 0; n < CHATTER_MAX; n++) {
		u8 byte;

		if (peek_byte(peer->fd, &byte, timeout))
			return ERR_FAILED;
		if (!byte)
			return 0;
		if (read_all(peer->fd, &byte, 1, timeout))
			return ERR_FAILED;
	}
	return fail("the login printed over %d KiB", CHATTER_MAX >> 10);
}

/* iperf3 answers only once it has more bytes than a hello. Heartbeats will do. */
static int rule_out_iperf3(struct peer *peer, struct timeout timeout)
{
	static const u32 heartbeats[2];
	u8 byte;

	if (!wait_until(now_ns() + NSEC_PER_SEC, peer->fd) &&
	    write_all(peer->fd, heartbeats, sizeof(heartbeats), timeout))
		return ERR_FAILED;
	if (peek_byte(peer->fd, &byte, timeout))
		return ERR_FAILED;
	if (byte == IPERF3_FREE || byte == IPERF3_BUSY)
		return fail("it answers as iperf3 does, so add --iperf3");
	return 0;
}

static int read_reply(struct peer *peer, struct timeout timeout,
		      struct reply_status *status, void *reply)
{
	size_t memory = DECODE_MEMORY_MAX;
	json_object *json = NULL;
	int err = 0;

	if (reply == &peer->hello)
		err = peer->shell.pid ? skip_chatter(peer, timeout) :
					rule_out_iperf3(peer, timeout);
	if (!err)
		err = message_read(peer->fd, MESSAGE_REPLY_MAX, timeout, &json);
	if (!err)
		err = json_decode(json, status, &memory);
	if (!err)
		err = json_decode(json, reply, &memory);
	json_object_put(json);
	if (!err && !record_known(status) &&
	    (reply != &peer->hello || !known(peer->hello.protocol)))
		return fail("it sent a message that is no reply");
	return err;
}

static int exchange(struct peer *peer, const char *op, const void *record,
		    u64 timeout_ns, void *reply)
{
	struct timeout timeout = timeout_in(timeout_ns, &peer->liveness);
	json_object *request = json_encode(record);
	DEFINE_LOCAL(reply_status, status);
	int err;

	json_object_object_add(request, "op", must(json_object_new_string(op)));
	pthread_mutex_lock(&peer->lock);
	err = message_write(peer->fd, request, timeout);
	pthread_mutex_unlock(&peer->lock);
	json_object_put(request);
	if (err || read_reply(peer, timeout, &status, reply))
		return lose(peer);
	if (status.ok.yes)
		return 0;
	error_set("%s: %s", peer->name, status.error ?: "failed");
	if (peer->shell.pid && status.denied)
		error_set("%s; there, that is --wirerate-path 'sudo wirerate'",
			  error_message());
	return status.refused ? ERR_REFUSED : ERR_FAILED;
}

void peer_watch(struct peer *peer, activity_fn *sample, void *arg)
{
	peer->liveness = (struct liveness){ peer->fd, sample, arg };
}

int peer_call(struct peer *peer, const struct op *op, const void *request,
	      void *reply)
{
	if (peer->lost)
		return fail("%s", peer->lost);
	return exchange(peer, op->name, request,
			MAX(op->seconds * NSEC_PER_SEC, HOST_TIMEOUT_NS),
			reply);
}

static int greet(struct peer *peer, u64 timeout_ns)
{
	DEFINE_LOCAL(hello, hello);
	double protocol;
	int err;

	hello.protocol = PEER_PROTOCOL;
	err = exchange(peer, "hello", &hello, timeout_ns, &peer->hello);
	protocol = peer->hello.protocol;
	if (protocol != PEER_PROTOCOL && !(err && isnan(protocol)))
		return fail(
			"the wirerate on %s speaks protocol version %g, and this one "
			"version %d; install wirerate " WIRERATE_VERSION
			" on both hosts",
			peer->name, protocol, PEER_PROTOCOL);
	if (err)
		return ERR_FAILED;

	peer->beating = true;
	err = thread_start(&peer->heart, -1, beat, peer);
	if (err)
		peer->beating = false;
	return err;
}

int peer_open(int fd, const char *name, const struct shell *shell,
	      struct peer **opened)
{
	struct peer *peer = must(malloc(sizeof(*peer)));
	int err;

	*peer = (struct peer){
		.fd = fd,
		.name = must(strdup(name)),
		.shell = *shell,
		.hello = UNKNOWN(hello),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
	};
	err = greet(peer, shell->pid ? LOGIN_TIMEOUT_NS : HOST_TIMEOUT_NS);
	if (err)
		peer_close(peer);
	*opened = err ? NULL : peer;
	return err;
}

int peer_spawn(const char *host, const struct login *login, struct peer **peer)
{
	struct shell shell;
	int fd = shell_start(&shell, host, login);

	*peer = NULL;
	if (fd < 0)
		return fd;
	return peer_open(fd, *host ? host : "this host", &shell, peer);
}

void peer_close(struct peer *peer)
{
	if (!peer)
		return;
	/* This also frees a heartbeat that cannot be written. */
	shutdown(peer->fd, SHUT_WR);
	if (peer->beating) {
		pthread_mutex_lock(&peer->lock);
		peer->beating = false;
		pthread_cond_signal(&peer->wake);
		pthread_mutex_unlock(&peer->lock);
		pthread_join(peer->heart, NULL);
	}
	shell_end(&peer->shell, !peer->lost);
	close(peer->fd);
	record_clear(&peer->hello);
	free(peer->lost);
	free(peer->name);
	free(peer);
}

bool peer_lost(const struct peer *peer)
{
	return peer->lost;
}
