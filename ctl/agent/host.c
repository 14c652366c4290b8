// SPDX-License-Identifier: GPL-2.0
/*
 * A far host is a session with "wirerate serve". While it is open a thread sends
 * heartbeats, which hold the far end's lease: if this process dies or stops, or
 * the path is cut, the far end cleans up and exits.
 */
#include <assert.h>
#include <wirerate/version.h>

#include "agent/link.h"
#include "agent/message.h"

#define HEARTBEAT_NS (500 * NSEC_PER_MSEC)
/* Someone may have to type a password. */
#define LOGIN_TIMEOUT_NS (120 * NSEC_PER_SEC)
#define CHATTER_MAX (64 << 10)
/* The first byte from an iperf3 server that is free, and from one that is busy. */
#define IPERF3_FREE 9
#define IPERF3_BUSY 255

struct host {
	char name[TARGET_HOST_MAX]; /* empty for this process */
	char *lost; /* the message, once the session is of no more use */
	struct shell shell;
	struct liveness liveness;
	struct hello hello; /* its answer */

	pthread_t heart;
	pthread_mutex_t lock; /* covers writing to @fd, and @beating */
	pthread_cond_t wake;
	int fd;
	bool beating;
};

/* The first is this process, and the last only holds one too many while it is closed. */
static struct host hosts[HOSTS_MAX + 1];
static unsigned int nr_hosts = 1;

static void *beat(void *arg)
{
	struct host *host = arg;

	pthread_mutex_lock(&host->lock);
	while (host->beating)
		if (!cond_wait_until(&host->wake, &host->lock,
				     now_ns() + HEARTBEAT_NS) &&
		    message_write(host->fd, NULL,
				  timeout_in(HOST_TIMEOUT_NS, NULL)))
			break;
	pthread_mutex_unlock(&host->lock);
	return NULL;
}

static int lose(struct host *host)
{
	char words[400];

	if (shell_last_words(&host->shell, words, sizeof(words)))
		error_set("%s (%s)", error_message(), words);
	if (host->beating)
		error_prefix(ERR_FAILED, "lost the far end, %s", host->name);
	else if (host->shell.pid)
		error_set("cannot start 'wirerate serve --stdio' on %s: %s; "
			  "check that you can log in there, and that wirerate "
			  "is on the PATH or named by --wirerate-path",
			  host->name, error_message());
	else
		error_set("%s does not answer as 'wirerate serve' does: %s",
			  host->name, error_message());
	host->lost = must(strdup(error_message()));
	return ERR_FAILED;
}

/* A login may print text first. That has no NUL, with which a reply starts. */
static int skip_chatter(struct host *host, struct timeout timeout)
{
	for (size_t n = 0; n < CHATTER_MAX; n++) {
		u8 byte;

		if (peek_byte(host->fd, &byte, timeout))
			return ERR_FAILED;
		if (!byte)
			return 0;
		if (read_all(host->fd, &byte, 1, timeout))
			return ERR_FAILED;
	}
	return fail("the login printed over %d KiB", CHATTER_MAX >> 10);
}

/* iperf3 answers only once it has more bytes than a hello. Heartbeats will do. */
static int rule_out_iperf3(struct host *host, struct timeout timeout)
{
	static const u32 heartbeats[2];
	u8 byte;

	if (!wait_until(now_ns() + NSEC_PER_SEC, host->fd) &&
	    write_all(host->fd, heartbeats, sizeof(heartbeats), timeout))
		return ERR_FAILED;
	if (peek_byte(host->fd, &byte, timeout))
		return ERR_FAILED;
	if (byte == IPERF3_FREE || byte == IPERF3_BUSY)
		return fail("it answers as iperf3 does, so add --iperf3");
	return 0;
}

static int read_reply(struct host *host, struct timeout timeout,
		      struct reply_status *status, void *reply)
{
	json_object *json __cleanup(json_putp) = NULL;

	if (reply == &host->hello &&
	    (host->shell.pid ? skip_chatter : rule_out_iperf3)(host, timeout))
		return ERR_FAILED;
	if (message_read(host->fd, MESSAGE_REPLY_MAX, timeout, &json) ||
	    json_decode(json, status, NULL) || json_decode(json, reply, NULL))
		return ERR_FAILED;
	if (!record_known(status) &&
	    (reply != &host->hello || !known(host->hello.protocol)))
		return fail("it sent a message that is no reply");
	return 0;
}

static int exchange(struct host *host, const char *op, const void *record,
		    u64 timeout_ns, void *reply)
{
	json_object *request __cleanup(json_putp) = json_encode(record);
	struct timeout timeout = timeout_in(timeout_ns, &host->liveness);
	DEFINE_LOCAL(reply_status, status);
	int err;

	json_object_object_add(request, "op", must(json_object_new_string(op)));
	pthread_mutex_lock(&host->lock);
	err = message_write(host->fd, request, timeout);
	pthread_mutex_unlock(&host->lock);
	if (err || read_reply(host, timeout, &status, reply))
		return lose(host);
	if (status.ok.yes)
		return 0;
	error_set("%s: %s", host->name, status.error ?: "failed");
	if (host->shell.pid && status.denied)
		error_set("%s; there, that is --wirerate-path 'sudo wirerate'",
			  error_message());
	return status.refused ? ERR_REFUSED : ERR_FAILED;
}

void host_watch(struct host *host, activity_fn *sample, void *arg)
{
	if (host)
		host->liveness = (struct liveness){ host->fd, sample, arg };
}

int host_call(struct host *host, const struct op *op, const void *request,
	      void *reply)
{
	void *out = reply ?: record_new(op->reply);
	int err;

	request = request ?: record_blank(op->request);
	assert(record_table(request) == op->request() &&
	       record_table(out) == op->reply());
	record_clear(out);
	if (host == hosts)
		err = op->handle(request, out);
	else if (host->lost)
		err = fail("%s", host->lost);
	else
		err = exchange(host, op->name, request,
			       MAX(op->seconds * NSEC_PER_SEC, HOST_TIMEOUT_NS),
			       out);
	if (!reply)
		record_free(out);
	return err;
}

static int greet(struct host *host, u64 timeout_ns)
{
	DEFINE_LOCAL(hello, hello);
	double protocol;
	int err;

	hello.protocol = PEER_PROTOCOL;
	err = exchange(host, "hello", &hello, timeout_ns, &host->hello);
	protocol = host->hello.protocol;
	if (protocol != PEER_PROTOCOL && !(err && isnan(protocol)))
		return fail(
			"the wirerate on %s speaks protocol version %g, and this one "
			"version %d; install wirerate " WIRERATE_VERSION
			" on both hosts",
			host->name, protocol, PEER_PROTOCOL);
	if (err)
		return ERR_FAILED;

	host->beating = true;
	if (thread_start(&host->heart, -1, beat, host))
		host->beating = false;
	return host->beating ? 0 : ERR_FAILED;
}

/* Ends the session, and gives the far end time to clean up. */
static void host_close(struct host *host)
{
	/* This also frees a heartbeat that cannot be written. */
	shutdown(host->fd, SHUT_WR);
	if (host->beating) {
		pthread_mutex_lock(&host->lock);
		host->beating = false;
		pthread_cond_signal(&host->wake);
		pthread_mutex_unlock(&host->lock);
		pthread_join(host->heart, NULL);
	}
	shell_end(&host->shell, !host->lost);
	close(host->fd);
	free(host->lost);
}

/* Takes over @fd, and the @shell behind it, which is all zeros for a listening server. */
static int add(int fd, const char *name, struct shell shell,
	       struct host **added)
{
	struct host *host = &hosts[nr_hosts];
	int err;

	*host = (struct host){
		.fd = fd,
		.shell = shell,
		.hello = UNKNOWN(hello),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
	};
	snprintf(host->name, sizeof(host->name), "%s", name);
	if (nr_hosts == HOSTS_MAX)
		err = refuse("more than %d far hosts", PER_PORT_MAX);
	else
		err = greet(host,
			    shell.pid ? LOGIN_TIMEOUT_NS : HOST_TIMEOUT_NS);
	if (err)
		host_close(host);
	else
		*added = &hosts[nr_hosts++];
	return err;
}

static int spawn(const char *name, const struct login *login,
		 struct host **host)
{
	struct shell shell;
	int fd = shell_start(&shell, name, login);

	return fd < 0 ? fd : add(fd, *name ? name : "this host", shell, host);
}

int host_open(const char *name, const struct login *login, struct host **host)
{
	for (*host = hosts; *host < hosts + nr_hosts; ++*host)
		if (!strcmp((*host)->name, name))
			return 0;
	*host = NULL;
	return spawn(name, login, host);
}

int host_open_child(struct host **host)
{
	return spawn("", &(struct login){}, host);
}

int host_adopt(int fd, const char *name, struct host **host)
{
	return add(fd, name, (struct shell){}, host);
}

void hosts_close(void)
{
	agent_close();
	while (nr_hosts > 1)
		host_close(&hosts[--nr_hosts]);
}

const char *host_name(const struct host *host)
{
	return host && host != hosts ? host->name : NULL;
}

bool host_lost(const struct host *host)
{
	return host && host->lost;
}
