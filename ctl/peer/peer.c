// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "peer/peer.h"
#include "peer/shell.h"

#define HEARTBEAT_NS (500 * NSEC_PER_MSEC)
/* Someone may have to type a password. */
#define LOGIN_TIMEOUT_NS (120 * NSEC_PER_SEC)

struct peer {
	int fd;
	char *name;
	char *lost; /* the message, once the session is of no more use */
	struct shell shell;

	pthread_t heart;
	pthread_mutex_t lock; /* covers writing to @fd, and @beating */
	pthread_cond_t wake;
	bool beating;
};

static void *beat(void *arg)
{
	struct peer *peer = arg;
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	pthread_mutex_lock(&peer->lock);
	while (peer->beating) {
		struct timespec next = to_timespec(now_ns() + HEARTBEAT_NS);

		if (pthread_cond_clockwait(&peer->wake, &peer->lock,
					   CLOCK_MONOTONIC, &next) &&
		    message_write(peer->fd, NULL, now_ns() + PEER_TIMEOUT_NS))
			break;
	}
	pthread_mutex_unlock(&peer->lock);
	return NULL;
}

static int lose(struct peer *peer)
{
	char words[400];

	if (shell_last_words(&peer->shell, words, sizeof(words)))
		error_set("%s (%s)", error_message(), words);
	if (peer->beating)
		error_prefix(0, "lost the far end, %s", peer->name);
	else if (peer->shell.pid)
		error_set("cannot start 'wirerate serve --stdio' on %s: %s; "
			  "check that you can log in there, that wirerate is "
			  "on the PATH, and that the login prints nothing",
			  peer->name, error_message());
	else
		error_set("%s does not answer as 'wirerate serve' does: %s",
			  peer->name, error_message());
	peer->lost = must(strdup(error_message()));
	return ERR_FAILED;
}

static int exchange(struct peer *peer, json_object *request, u64 timeout_ns,
		    json_object **reply)
{
	u64 deadline = now_ns() + timeout_ns;
	int err;

	if (peer->lost)
		return fail("%s", peer->lost);
	pthread_mutex_lock(&peer->lock);
	err = message_write(peer->fd, request, deadline);
	pthread_mutex_unlock(&peer->lock);
	err = err ?: message_read(peer->fd, MESSAGE_REPLY_MAX, deadline, reply);
	if (!err && !res_get(*reply, "ok") && !res_get(*reply, "protocol"))
		err = fail("it sent a message that is no reply");
	if (err)
		return lose(peer);
	if (res_true(*reply, "ok"))
		return 0;
	error_set("%s: %s", peer->name, res_str(*reply, "error") ?: "failed");
	return res_true(*reply, "refused") ? ERR_REFUSED : ERR_FAILED;
}

int peer_call(struct peer *peer, const char *op, json_object *request,
	      u64 timeout_ns, json_object **reply)
{
	json_object *answer = NULL;
	int err;

	request = request ?: res_new();
	res_set_str(request, "op", op);
	err = exchange(peer, request, timeout_ns, &answer);
	json_object_put(request);
	if (reply)
		*reply = answer;
	else
		json_object_put(answer);
	return err;
}

static int greet(struct peer *peer, u64 timeout_ns)
{
	json_object *hello = res_new(), *reply;
	double protocol;
	int err;

	res_set_u64(hello, "protocol", PEER_PROTOCOL);
	err = peer_call(peer, "hello", hello, timeout_ns, &reply);
	protocol = res_num(reply, "protocol");
	json_object_put(reply);
	if (protocol != PEER_PROTOCOL && !(err && isnan(protocol)))
		return fail("%s speaks protocol version %g and this wirerate "
			    "version %d; install the same release at both ends",
			    peer->name, protocol, PEER_PROTOCOL);
	if (err)
		return ERR_FAILED;
	peer->beating = true;
	errno = pthread_create(&peer->heart, NULL, beat, peer);
	if (!errno)
		return 0;
	peer->beating = false;
	return fail("cannot start a thread: %m");
}

static int open_session(int fd, const char *name, const struct shell *shell,
			struct peer **opened)
{
	struct peer *peer = must(malloc(sizeof(*peer)));
	int err;

	*peer = (struct peer){
		.fd = fd,
		.name = must(strdup(name)),
		.shell = *shell,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
	};
	err = greet(peer, shell->pid ? LOGIN_TIMEOUT_NS : PEER_TIMEOUT_NS);
	if (err)
		peer_close(peer);
	*opened = err ? NULL : peer;
	return err;
}

int peer_spawn(const char *host, const char *rsh, struct peer **peer)
{
	struct shell shell;
	int fd = shell_start(&shell, host, rsh);

	*peer = NULL;
	if (fd < 0)
		return fd;
	return open_session(fd, *host ? host : "this host", &shell, peer);
}

int peer_adopt(int fd, const char *name, struct peer **peer)
{
	return open_session(fd, name, &(struct shell){}, peer);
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
	free(peer->lost);
	free(peer->name);
	free(peer);
}

bool peer_lost(const struct peer *peer)
{
	return peer->lost;
}
