// SPDX-License-Identifier: GPL-2.0
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/capability.h>

#include "agent/listener.h"
#include "sys/address.h"

#define REAP_NS (100 * NSEC_PER_MSEC)
#define BACKOFF_US 100000

struct server {
	const struct listener *config;
	int fd;
	u64 served;
	pid_t child[LISTENER_CLIENTS_MAX]; /* by slot; 0 when free */
};

static int listen_on(union address a, unsigned int port)
{
	int type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
	int fd = socket(a.any.sa_family, type, 0), on = 1, off = 0, err;

	if (fd < 0)
		return -errno;
	a.v4.sin_port = htons(port);
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	if (!bind(fd, &a.any, sizeof(a)) && !listen(fd, SOMAXCONN))
		return fd;
	err = -errno;
	close(fd);
	return err;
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
			    config->bind ?: "every address",
			    (unsigned long long)config->port, strerror(-fd));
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

static void run_child(const struct server *server, int fd, unsigned int slot)
{
	u64 limit = server->config->max_time_ns;
	union address from = address_of(fd, true);
	struct session session = {
		.tables = server->config->tables,
		.in = fd,
		.out = fd,
		.slot = slot,
		.deadline = limit == FOREVER ? FOREVER : now_ns() + limit,
	};
	int err;

	close(server->fd);
	close(interrupt_fd());
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	err = interrupt_init();
	if (!err)
		err = session_run(&session);
	if (err)
		server->config->observer->note("%s: %s", address_text(&from).s,
					       error_message());
	_exit(exit_status(err));
}

static void turn_away(const struct server *server, int fd)
{
	char hello[256];

	/* Closing over an unread request would reset the connection. */
	wait_until(now_ns() + REAP_NS, fd);
	recv(fd, hello, sizeof(hello), MSG_DONTWAIT);
	error_set("the server is busy, with --max-clients %llu; try later",
		  server->config->max_clients);
	session_decline(fd);
}

/* Returns the number of sessions that still run. */
static unsigned int reap(struct server *server)
{
	unsigned int live = 0;

	for (size_t i = 0; i < server->config->max_clients; i++) {
		pid_t *child = &server->child[i];

		if (*child && waitpid(*child, NULL, WNOHANG))
			*child = 0;
		live += *child != 0;
	}
	return live;
}

static void admit(struct server *server)
{
	int fd = accept4(server->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	unsigned int slot = 0;
	pid_t pid = -1;

	if (fd < 0) {
		usleep(BACKOFF_US);
		return;
	}
	if (reap(server) < server->config->max_clients) {
		while (server->child[slot])
			slot++;
		pid = fork();
	}
	if (!pid)
		run_child(server, fd, slot);
	if (pid > 0) {
		server->child[slot] = pid;
		server->served++;
	} else {
		turn_away(server, fd);
	}
	close(fd);
}

static void dismiss(struct server *server)
{
	for (size_t i = 0; i < ARRAY_SIZE(server->child); i++) {
		if (server->child[i]) {
			kill(server->child[i], SIGKILL);
			waitpid(server->child[i], NULL, 0);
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
	bound = address_of(server.fd, false);
	set_text(&result->listening, address_text(&bound).s);
	if (!err)
		config->observer->note("listening on %s",
				       address_text(&bound).s);
	while (!err && !interrupted()) {
		bool closed = config->once && server.served;
		bool busy = reap(&server);

		if (closed && !busy)
			break;
		if (wait_until(busy ? now_ns() + REAP_NS : FOREVER,
			       closed ? -1 : server.fd))
			admit(&server);
	}
	dismiss(&server);
	close(server.fd);
	result->clients = (double)server.served;
	return err;
}
