/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses of either family. */
#ifndef WR_ADDRESS_H
#define WR_ADDRESS_H

#include <netinet/in.h>

#include "base/error.h"
#include "sys/liveness.h"
#include "sys/route.h"

#define SOCKET_TCP (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct address_text {
	char s[INET6_ADDRSTRLEN + IFNAMSIZ + 8];
};

/* An IPv4 address inside an IPv6 one comes out as IPv4. */
struct ip address_ip(const union address *a);
union address address_from(const struct ip *ip, unsigned int port);
/* The same address and port, with no zone, and as IPv4 if it holds that. */
union address address_plain(const union address *a);
/* The near or far address of a socket; of family AF_UNSPEC if it has none. */
union address address_of(int fd, bool far);
/* The two families keep it in the same place. */
#define address_port(a) ntohs((a)->v4.sin_port)

/* 192.0.2.1:5301 or [2001:db8::1]:5301; the bare address if the port is 0. */
struct address_text address_text(const union address *a);
/* Takes a numeric address only. */
bool address_parse(const char *text, union address *a);

/* The same; of length 0 for NULL, or for anything else. */
struct ip ip_parse(const char *text);
/* For the options that are an int. As setsockopt(); and -1 for one that cannot be read. */
int socket_set(int fd, int level, int name, int value);
int socket_get(int fd, int level, int name);
/* Gives a socket its address, and leaves the port for later. */
int socket_bind(int fd, struct ip ip);
/*
 * Returns a control connection to the first address of @host that answers, or an
 * error: -ENOENT if there is no such host. @family may be AF_UNSPEC, and @from none.
 */
int address_dial(const char *host, unsigned int port, int family,
		 struct ip from);
/* Waits for a non-blocking connect(). Returns 0 or a negated errno. */
int connect_finish(int fd, u64 deadline);

struct sock_fprog;
/*
 * Returns a packet socket for the frames of @type that arrive on a port and pass any @filter,
 * or -1. The port is promiscuous while it is open, since the adapter's filters would
 * drop other addresses, groups and VLANs with no counter moving.
 */
int socket_on_port(int ifindex, u16 type, const struct sock_fprog *filter);

/* What the kernel tells of a packet, as far as the socket has asked. */
struct receipt {
	union address from;
	u64 received_ns; /* on the wall clock */
	u32 tag; /* that the kernel took off, with its type; or 0 */
	u8 ttl;
};

/* Returns the length, or -1 once there is nothing more. */
ssize_t socket_receive(int fd, int flags, void *data, size_t size,
		       struct receipt *receipt);

/*
 * liveness.c: whole reads and writes. They fail with a clause that says what the other side did, such
 * as "it closed the connection", whose code is -ECONNRESET.
 */
int read_all(int fd, void *data, size_t len, struct timeout timeout);
int write_all(int fd, const void *data, size_t len, struct timeout timeout);
/* Waits for a socket's next byte, and leaves it to be read. */
int peek_byte(int fd, u8 *byte, struct timeout timeout);

#endif
