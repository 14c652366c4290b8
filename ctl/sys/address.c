// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "sys/address.h"

#define DIAL_TIMEOUT_NS (5 * NSEC_PER_SEC)
#define HOST_MAX 255
#define NAP_MS 100

struct ip address_ip(const union address *a)
{
	struct ip ip = { .len = 4 };

	if (a->any.sa_family == AF_INET) {
		memcpy(ip.bytes, &a->v4.sin_addr, ip.len);
		return ip;
	}
	if (!IN6_IS_ADDR_V4MAPPED(&a->v6.sin6_addr))
		ip.len = 16;
	memcpy(ip.bytes, a->v6.sin6_addr.s6_addr + 16 - ip.len, ip.len);
	return ip;
}

union address address_from(const struct ip *ip, unsigned int port)
{
	union address a = { .v6.sin6_port = htons(port) };

	a.any.sa_family = ip->len == 4 ? AF_INET : AF_INET6;
	memcpy(ip->len == 4 ? (void *)&a.v4.sin_addr : &a.v6.sin6_addr,
	       ip->bytes, ip->len);
	return a;
}

union address address_of(int fd, bool far)
{
	union address a = { .v6 = {} };
	socklen_t len = sizeof(a);
	struct ip ip;

	if (far ? getpeername(fd, &a.any, &len) : getsockname(fd, &a.any, &len))
		return a;
	ip = address_ip(&a);
	return ip.len == 4 ? address_from(&ip, address_port(&a)) : a;
}

int device_of(int fd)
{
	socklen_t len = sizeof(int);
	int ifindex = 0;

	getsockopt(fd, SOL_SOCKET, SO_BINDTOIFINDEX, &ifindex, &len);
	return ifindex;
}

struct address_text address_text(const union address *a)
{
	char host[INET6_ADDRSTRLEN + IFNAMSIZ] = "unknown";
	bool v6 = a->any.sa_family == AF_INET6;
	struct address_text text;

	getnameinfo(&a->any, sizeof(*a), host, sizeof(host), NULL, 0,
		    NI_NUMERICHOST);
	if (address_port(a))
		snprintf(text.s, sizeof(text.s), v6 ? "[%s]:%u" : "%s:%u", host,
			 address_port(a));
	else
		snprintf(text.s, sizeof(text.s), "%s", host);
	return text;
}

static union address address_copy(const struct addrinfo *info)
{
	union address a = { .v6 = {} };

	memcpy(&a, info->ai_addr, MIN(info->ai_addrlen, sizeof(a)));
	return a;
}

/* The resolver would read 198.18.2 as 198.18.0.2, and 010 as 8. */
static bool is_sloppy_ipv4(const char *text)
{
	struct in_addr ignored;

	return !text[strspn(text, "0123456789.")] &&
	       inet_pton(AF_INET, text, &ignored) != 1;
}

bool address_parse(const char *text, union address *a)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *found;

	if (is_sloppy_ipv4(text) || getaddrinfo(text, NULL, &hints, &found))
		return false;
	*a = address_copy(found);
	freeaddrinfo(found);
	return true;
}

struct ip ip_parse(const char *text)
{
	union address a;

	return text && address_parse(text, &a) ? address_ip(&a) : (struct ip){};
}

int socket_bind(int fd, struct ip ip)
{
	union address a = address_from(&ip, 0);
	int on = 1;

	setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof(on));
	return bind(fd, &a.any, sizeof(a)) ?
		       fail("cannot send from %s: %m", address_text(&a).s) :
		       0;
}

int connect_finish(int fd, u64 deadline)
{
	struct pollfd watch = { .fd = fd, .events = POLLOUT };
	socklen_t len = sizeof(int);
	int err;

	while (poll(&watch, 1, NAP_MS) <= 0) {
		if (interrupted())
			return -EINTR;
		if (now_ns() >= deadline)
			return -ETIMEDOUT;
	}
	return getsockopt(fd, SOL_SOCKET, SO_ERROR, &err, &len) ? -errno : -err;
}

/* Returns the socket or a negated errno. */
static int dial(union address a, unsigned int port, struct ip from)
{
	int type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
	int fd = socket(a.any.sa_family, type, 0), err;

	if (fd < 0)
		return -errno;
	a.v4.sin_port = htons(port);
	socket_make_hardy(fd);
	if (from.len && socket_bind(fd, from))
		err = -EADDRNOTAVAIL;
	else if (connect(fd, &a.any, sizeof(a)) && errno != EINPROGRESS)
		err = -errno;
	else
		err = connect_finish(fd, now_ns() + DIAL_TIMEOUT_NS);
	if (!err)
		return fd;
	close(fd);
	return err;
}

int address_dial(const char *host, unsigned int port, int family,
		 struct ip from)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found;
	size_t len = strlen(host);
	int fd = -ENOENT, err;
	char name[HOST_MAX + 1];
	bool bracketed;

	if (len > HOST_MAX || is_sloppy_ipv4(host))
		return refuse("'%.255s' is not a host's name or address", host);
	bracketed = *host == '[' && host[len - 1] == ']';
	snprintf(name, sizeof(name), "%.*s", (int)len - 2 * bracketed,
		 host + bracketed);
	hints.ai_family = family;
	err = getaddrinfo(name, NULL, &hints, &found);
	if (err) {
		error_set("cannot find host '%s': %s", host, gai_strerror(err));
		return -ENOENT;
	}
	for (struct addrinfo *i = found; i && fd < 0; i = i->ai_next)
		fd = dial(address_copy(i), port, from);
	freeaddrinfo(found);
	if (fd < 0)
		error_set("cannot connect to %s port %u: %s", host, port,
			  strerror(-fd));
	return fd;
}
