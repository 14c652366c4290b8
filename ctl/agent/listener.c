// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <linux/capability.h>

#include "agent/session.h"

#define REAP_MS 100
#define BACKOFF_US 100000
/* Any more wait in the kernel's backlog. */
#define CALLERS_MAX 512
/* A running test may have filled the queue that a caller's first bytes must pass. */
#define LOADED_WAIT_NS (20 * NSEC_PER_SEC)

/* A connection that has yet to show whether it is a client, or carries a test's data. */
struct caller {
	int fd;
	u64 since_ns;
	size_t key_len; /* so far */
	struct data_key key;
};

struct child {
	pid_t pid; /* 0 when the slot is free */
	int channel;
	struct data_key key;
};

struct server {
	const struct listener *config;
	int fd;
	u64 served;
	unsigned int nr_children, nr_callers;
	struct child child[LISTENER_CLIENTS_MAX];
	struct caller caller[CALLERS_MAX];
};

static int listen_on(union address a, unsigned int port)
{
	int fd __cleanup(closep) = socket_tcp(a.any.sa_family);

	if (fd < 0)
		return -errno;
	a.v4.sin_port = htons(port);
	socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	socket_set(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
	if (bind(fd, &a.any, sizeof(a)) || listen(fd, SOMAXCONN))
		return -errno;
	return take_fd(&fd);
}

static int open_socket(const struct listener *config)
{
	union address a = { .v6.sin6_family = AF_INET6 };
	int fd;

	if (config->bind && !address_parse(config->bind, &a))
		return refuse("--bind: '%s' is not an IPv4 or IPv6 address",
			      config->bind);
	fd = listen_on(a, config->port);
	if (fd == -EAFNOSUPPORT && !config->bind)
		fd = listen_on((union address){ .v4.sin_family = AF_INET },
			       config->port);
	if (fd < 0)
		return fail("cannot listen on %s port %llu: %s; choose another "
			    "with --bind or --port",
			    config->bind ?: "every address", config->port,
			    strerror(-fd));
	return fd;
}

/* Even a socket option can load a module or pass a limit, when root sets it. */
static int drop_privilege(void)
{
	struct __user_cap_header_struct self = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (syscall(SYS_capset, &self, none) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return fail("cannot give up privilege: %m");
	return 0;
}

static void note_dropped(const struct server *server, int fd, const char *why)
{
	union address from = socket_address(fd, true);

	server->config->observer->note("%s: dropped the client: %s",
				       address_text(&from).s, why);
}

/* A session must hold nothing of the other clients'. */
static void leave_listener(struct server *server, int kept)
{
	close(server->fd);
	close(interrupt_fd());
	for (unsigned int i = 0; i < server->nr_callers; i++)
		if (server->caller[i].fd != kept)
			close(server->caller[i].fd);
	for (size_t i = 0; i < ARRAY_SIZE(server->child); i++)
		if (server->child[i].pid)
			close(server->child[i].channel);
	memset(server->child, 0, sizeof(server->child));
	memset(server->caller, 0, sizeof(server->caller));
}

static void run_child(struct server *server, int fd, unsigned int slot,
		      int channel)
{
	u64 limit = server->config->max_time_ns;
	union address from = socket_address(fd, true);
	struct session session = {
		.tables = server->config->tables,
		.in = fd,
		.out = fd,
		.slot = slot,
		.deadline = limit == FOREVER ? FOREVER : now_ns() + limit,
		.sample = server->config->sample,
		.channel = channel,
	};
	int err;

	leave_listener(server, fd);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	socket_make_hardy(fd);
	err = interrupt_init() ?: session_run(&session);
	if (err)
		server->config->observer->note("%s: %s", address_text(&from).s,
					       error_message());
	_exit(exit_status(err));
}

static void turn_away(const struct server *server, int fd)
{
	char hello[256];

	/* Closing over an unread request would reset the connection. */
	recv(fd, hello, sizeof(hello), MSG_DONTWAIT);
	if (server->config->once)
		error_set(
			"the server is busy with its one client, as --once asks");
	else
		error_set(
			"the server is busy, with --max-clients %llu; try later",
			server->config->max_clients);
	session_decline(fd);
}

static void review_children(struct server *server)
{
	for (size_t i = 0; i < server->config->max_clients; i++) {
		struct child *child = &server->child[i];

		if (!child->pid)
			continue;
		handover_learn(child->channel, &child->key);
		if (!waitpid(child->pid, NULL, WNOHANG))
			continue;
		close(child->channel);
		*child = (struct child){};
		server->nr_children--;
	}
}

static bool start_child(struct server *server, int fd)
{
	int type = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, pair[2];
	unsigned int slot = 0;
	pid_t pid;

	if (server->nr_children == server->config->max_clients ||
	    (server->config->once && server->served) ||
	    socketpair(AF_UNIX, type, 0, pair))
		return false;
	while (server->child[slot].pid)
		slot++;
	pid = fork();
	close(pair[pid != 0]);
	if (!pid)
		run_child(server, fd, slot, pair[1]);
	if (pid < 0) {
		close(pair[0]);
		return false;
	}
	server->child[slot] = (struct child){ pid, pair[0] };
	server->nr_children++;
	server->served++;
	return true;
}

static bool pass_on(const struct server *server, const struct caller *c)
{
	for (size_t i = 0; i < server->config->max_clients; i++)
		if (data_keys_match(&server->child[i].key, &c->key))
			return handover_give(server->child[i].channel, &c->key,
					     c->fd);
	note_dropped(server, c->fd, "it has the key of no test");
	return true;
}

/* Returns whether the listener has done with the caller. */
static bool hear_caller(struct server *server, struct caller *c)
{
	char first = DATA_KEY_MARK;
	ssize_t n = c->key_len ? 1 : recv(c->fd, &first, 1, MSG_PEEK);

	if (n > 0 && first != DATA_KEY_MARK) {
		if (!start_child(server, c->fd))
			turn_away(server, c->fd);
		return true;
	}
	if (n > 0 && c->key_len < DATA_KEY_LEN) {
		n = recv(c->fd, c->key.text + c->key_len,
			 DATA_KEY_LEN - c->key_len, 0);
		c->key_len += MAX(n, 0);
	}
	if (n <= 0)
		return !n || errno != EAGAIN;
	return c->key_len == DATA_KEY_LEN && pass_on(server, c);
}

static bool is_overdue(const struct server *server, const struct caller *c)
{
	if (now_ns() - c->since_ns <
	    (server->nr_children ? LOADED_WAIT_NS : SESSION_LEASE_NS))
		return false;
	note_dropped(server, c->fd, "it went silent");
	return true;
}

static void take_caller(struct server *server)
{
	int fd = accept4(server->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (fd >= 0)
		server->caller[server->nr_callers++] =
			(struct caller){ fd, now_ns() };
	else
		usleep(BACKOFF_US);
}

/* A caller whose whole key has come only waits for room, so it is not watched. */
static void serve_callers(struct server *server)
{
	struct pollfd watch[CALLERS_MAX + 2];
	unsigned int n = server->nr_callers;

	for (unsigned int i = 0; i < n; i++) {
		const struct caller *c = &server->caller[i];
		int fd = c->key_len < DATA_KEY_LEN ? c->fd : -1;

		watch[i] = (struct pollfd){ fd, POLLIN };
	}
	watch[n] = (struct pollfd){ n < CALLERS_MAX ? server->fd : -1, POLLIN };
	watch[n + 1] = (struct pollfd){ interrupt_fd(), POLLIN };
	poll(watch, n + 2, n || server->nr_children ? REAP_MS : -1);
	review_children(server);
	for (unsigned int i = n; i--;) {
		struct caller *c = &server->caller[i];
		bool has_news = watch[i].revents || watch[i].fd < 0;

		if ((has_news && hear_caller(server, c)) ||
		    is_overdue(server, c)) {
			close(c->fd);
			*c = server->caller[--server->nr_callers];
		}
	}
	if (watch[n].revents)
		take_caller(server);
}

static void dismiss(struct server *server)
{
	for (size_t i = 0; i < ARRAY_SIZE(server->child); i++) {
		if (server->child[i].pid) {
			kill(server->child[i].pid, SIGKILL);
			waitpid(server->child[i].pid, NULL, 0);
		}
	}
}

int listener_run(const struct listener *config, struct service *result)
{
	struct server server = { .config = config, .fd = open_socket(config) };
	union address bound;
	int err;

	if (server.fd < 0)
		return server.fd;
	err = drop_privilege();
	bound = socket_address(server.fd, false);
	set_text(&result->listening, address_text(&bound).s);
	if (!err)
		config->observer->note("listening on %s",
				       address_text(&bound).s);
	while (!err && !interrupted() &&
	       !(config->once && server.served && !server.nr_children))
		serve_callers(&server);
	dismiss(&server);
	close(server.fd);
	result->clients = (double)server.served;
	return err;
}
