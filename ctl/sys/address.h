/* SPDX-License-Identifier: GPL-2.0 */
/* Addresses, and the sockets and frames that have them. */
#ifndef WR_ADDRESS_H
#define WR_ADDRESS_H

#include <netinet/in.h>

#include <wirerate/check.h>

#include "base/units.h"
#include "sys/route.h"

/* subnet.c: a gateway's subnet, and runs of addresses in it. Nothing here does I/O. */

/* The most addresses of one range that may lie in a gateway's subnet. */
#define BLOCK_MAX 4096

struct subnet {
	struct ip gateway;
	struct ip network; /* any address of the subnet: the gateway's, unless that lies outside */
	unsigned int prefix;
	bool assumed; /* a link-local gateway shows none, so this is the default */
};

/* @n consecutive addresses. */
struct block {
	struct ip first;
	u32 n;
};

struct ip_text {
	char s[3 * INET6_ADDRSTRLEN];
};

/* GATEWAY[@NETWORK][/PREFIX], which by default is /24 or /64. */
int subnet_parse(const char *text, struct subnet *subnet);
/* NEAR,FAR: two of one family that do not overlap. */
int subnets_parse(const char *text, struct subnet side[2]);
/* Its first addresses that a host may have, the gateway's among them. */
struct block subnet_hosts(const struct subnet *subnet, u32 most);
/*
 * The part of an address or range that lies in @subnet, which may be none.
 * Refuses a range that holds an address which no test may take.
 */
int subnet_clip(const struct subnet *subnet, const char *range,
		struct block *block);

/* The whole of a range; or none, if that is more than BLOCK_MAX. */
struct block block_of(const struct range *range);
struct ip block_at(const struct block *block, u32 index);
/* The index of @ip, or -1. */
int block_find(const struct block *block, const struct ip *ip);

struct ip_text ip_text(const struct ip *ip);
/* As the options take them. */
struct ip_text subnet_text(const struct subnet *subnet);
struct ip_text block_text(const struct block *block);

/*
 * liveness.c: whether the other end of a TCP test is still there. A queue that the test has
 * filled can hold a control message up for longer than anyone should wait for a
 * dead host. So a wait lasts for as long as the other end shows signs of life.
 */

/* Totals over some connections. Only their changes mean anything. */
struct activity {
	u64 progress; /* data that arrived, and data of ours that got there */
	u64 segments; /* all that arrived, which shows only that a kernel runs */
	u64 rtt_ns; /* the longest */
};

/* Adds a test's data connections to @activity. False if signs of life do not count. */
typedef bool activity_fn(void *arg, struct activity *activity);

struct liveness {
	int control; /* the control connection, which need not be TCP */
	activity_fn *sample; /* may be NULL */
	void *arg;
	struct activity last;
	/* When its progress, and its segments, last changed. */
	u64 moved_ns, heard_ns;
};

/* One wait. It lasts until @deadline at least, unless it is interrupted. */
struct timeout {
	u64 began, deadline;
	struct liveness *liveness; /* may be NULL */
};

static inline struct timeout timeout_in(u64 ns, struct liveness *liveness)
{
	u64 now = now_ns();

	return (struct timeout){ now, now + ns, liveness };
}

/* When the wait is to end, as things stand. Ask again each second. */
u64 timeout_end(struct timeout *timeout);
/* Whether the other host has sent nothing at all for too long. Ask each second. */
bool peer_is_dead(struct liveness *liveness);

void activity_add(struct activity *activity, int fd);

/* Probes an idle connection, so that a firewall remembers it and the host is heard. */
void socket_keep_alive(int fd);
/* The same and more, for a control connection, and before connect() if that is ours. */
void socket_make_hardy(int fd);

/* address.c: socket addresses of either family. */

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* An IPv4 address inside an IPv6 one comes out as IPv4. */
struct ip address_ip(const union address *a);
union address address_from(const struct ip *ip, unsigned int port);
/* The same address and port, with no zone, and as IPv4 if it holds that. */
union address address_plain(const union address *a);
/* The near or far address of a socket; of family AF_UNSPEC if it has none. */
union address socket_address(int fd, bool far);
/* The two families keep it in the same place. */
#define address_port(a) ntohs((a)->v4.sin_port)

/* 192.0.2.1:5301 or [2001:db8::1]:5301; the bare address if the port is 0. */
struct ip_text address_text(const union address *a);
/* Takes a numeric address only. */
bool address_parse(const char *text, union address *a);

/* The same; of length 0 for NULL, or for anything else. */
struct ip ip_parse(const char *text);
#define socket_tcp(family) \
	socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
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
 * liveness.c: whole reads and writes. They fail with a clause that says what the other side
 * did, such as "it closed the connection", whose code is -ECONNRESET.
 */
int read_all(int fd, void *data, size_t len, struct timeout timeout);
int write_all(int fd, const void *data, size_t len, struct timeout timeout);
/* Waits for a socket's next byte, and leaves it to be read. */
int peek_byte(int fd, u8 *byte, struct timeout timeout);

/*
 * headers.c: writes the headers of a frame.
 * Each put_*() returns the end of what it wrote.
 */
#define UDP_LEN 8

u8 *put_be(u8 *p, unsigned int len, u64 value);
/* A tag is its priority and id, or NAN for none. */
u8 *put_ethernet(u8 *p, u64 dst, u64 src, double svlan, double vlan, u16 type);
/* Of the version that @to has. The length and the checksum are left for ip_finish(). */
u8 *put_ip(u8 *p, const struct ip *from, const struct ip *to, u8 tos,
	   u8 protocol, u8 hops);
/* Sets the lengths and checksums, still zero, of a packet of UDP, TCP or ICMPv6. */
void ip_finish(u8 *ip, const u8 *end, bool ipv6, u8 protocol);

#endif
