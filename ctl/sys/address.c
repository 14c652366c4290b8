// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <netdb.h>
#include <poll.h>

#include <linux/filter.h>
#include <linux/if_packet.h>

#include "base/interrupt.h"
#include "sys/address.h"

#define DIAL_TIMEOUT_NS (5 * NSEC_PER_SEC)
#define HOST_MAX 255
#define NAP_MS 100

struct ip address_ip(const union address *a)
{
	if (a->any.sa_family == AF_INET)
		return ip_from(&a->v4.sin_addr, 4);
	if (IN6_IS_ADDR_V4MAPPED(&a->v6.sin6_addr))
		return ip_from(a->v6.sin6_addr.s6_addr + 12, 4);
	return ip_from(&a->v6.sin6_addr, 16);
}

union address address_from(const struct ip *ip, unsigned int port)
{
	union address a = { .v6.sin6_port = htons(port) };

	a.any.sa_family = ip->len == 4 ? AF_INET : AF_INET6;
	memcpy(ip->len == 4 ? (void *)&a.v4.sin_addr : &a.v6.sin6_addr,
	       ip->bytes, ip->len);
	return a;
}

union address address_plain(const union address *a)
{
	struct ip ip = address_ip(a);

	return address_from(&ip, address_port(a));
}

union address socket_address(int fd, bool far)
{
	union address a = { .v6 = {} };
	socklen_t len = sizeof(a);

	if (far ? getpeername(fd, &a.any, &len) : getsockname(fd, &a.any, &len))
		return a;
	return address_ip(&a).len == 4 ? address_plain(&a) : a;
}

struct ip_text address_text(const union address *a)
{
	char host[INET6_ADDRSTRLEN + IFNAMSIZ] = "unknown";
	bool v6 = a->any.sa_family == AF_INET6;
	struct ip_text text;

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

int socket_set(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

int socket_get(int fd, int level, int name)
{
	socklen_t len = sizeof(int);
	int value;

	return getsockopt(fd, level, name, &value, &len) ? -1 : value;
}

int socket_bind(int fd, struct ip ip)
{
	union address a = address_from(&ip, 0);

	socket_set(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
	if (bind(fd, &a.any, sizeof(a)))
		return fail("cannot send from %s: %m", address_text(&a).s);
	return 0;
}

int connect_finish(int fd, u64 deadline)
{
	struct pollfd watch = { .fd = fd, .events = POLLOUT };
	int err;

	while (poll(&watch, 1, NAP_MS) <= 0) {
		if (interrupted())
			return -EINTR;
		if (now_ns() >= deadline)
			return -ETIMEDOUT;
	}
	err = socket_get(fd, SOL_SOCKET, SO_ERROR);
	return err < 0 ? -errno : -err;
}

/* Returns the socket or a negated errno. */
static int dial(union address a, unsigned int port, struct ip from)
{
	int fd __cleanup(closep) = socket_tcp(a.any.sa_family);

	if (fd < 0)
		return -errno;
	a.v4.sin_port = htons(port);
	socket_make_hardy(fd);
	if (from.len && socket_bind(fd, from))
		return -EADDRNOTAVAIL;
	if (connect(fd, &a.any, sizeof(a)) && errno != EINPROGRESS)
		return -errno;
	return connect_finish(fd, now_ns() + DIAL_TIMEOUT_NS) ?: take_fd(&fd);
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
	if (err)
		return fail_with(-ENOENT, "cannot find host '%s': %s", host,
				 gai_strerror(err));
	for (struct addrinfo *i = found; i && fd < 0; i = i->ai_next)
		fd = dial(address_copy(i), port, from);
	freeaddrinfo(found);
	if (fd < 0)
		error_set("cannot connect to %s port %u: %s", host, port,
			  strerror(-fd));
	return fd;
}

int socket_on_port(int ifindex, u16 type, const struct sock_fprog *filter)
{
	int fd __cleanup(closep) =
		socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	struct packet_mreq all = { ifindex, PACKET_MR_PROMISC };
	struct sockaddr_ll at = { AF_PACKET, htons(type), ifindex };

	if (fd < 0 ||
	    (filter && setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, filter,
				  sizeof(*filter))) ||
	    socket_set(fd, SOL_PACKET, PACKET_AUXDATA, 1) ||
	    socket_set(fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, 1) ||
	    setsockopt(fd, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &all,
		       sizeof(all)) ||
	    bind(fd, (struct sockaddr *)&at, sizeof(at)))
		return -1;
	return take_fd(&fd);
}

static void take_notes(struct msghdr *message, struct receipt *r)
{
	for (struct cmsghdr *note = CMSG_FIRSTHDR(message); note;
	     note = CMSG_NXTHDR(message, note)) {
		int level = note->cmsg_level, type = note->cmsg_type, ttl;
		struct tpacket_auxdata aux;
		struct timespec time;

		if (level == SOL_SOCKET && type == SCM_TIMESTAMPING) {
			memcpy(&time, CMSG_DATA(note), sizeof(time));
			r->received_ns =
				time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
		} else if ((level == IPPROTO_IP && type == IP_TTL) ||
			   (level == IPPROTO_IPV6 && type == IPV6_HOPLIMIT)) {
			memcpy(&ttl, CMSG_DATA(note), sizeof(ttl));
			r->ttl = (u8)ttl;
		} else if (level == SOL_PACKET && type == PACKET_AUXDATA) {
			memcpy(&aux, CMSG_DATA(note), sizeof(aux));
			r->tag = (u32)aux.tp_vlan_tpid << 16 | aux.tp_vlan_tci;
		}
	}
}

ssize_t socket_receive(int fd, int flags, void *data, size_t size,
		       struct receipt *r)
{
	struct cmsghdr notes[16];
	struct msghdr message = {
		.msg_name = &r->from,
		.msg_namelen = sizeof(r->from),
		.msg_iov = &(struct iovec){ data, size },
		.msg_iovlen = 1,
		.msg_control = notes,
		.msg_controllen = sizeof(notes),
	};
	ssize_t len;

	*r = (struct receipt){};
	len = recvmsg(fd, &message, flags | MSG_DONTWAIT);
	if (len >= 0)
		take_notes(&message, r);
	r->received_ns = r->received_ns ?: clock_ns(CLOCK_REALTIME);
	return len;
}
