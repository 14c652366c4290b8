/* SPDX-License-Identifier: GPL-2.0 */
/* Requests over libmnl. Functions return 0 or a negated errno. */
#ifndef WR_NETLINK_H
#define WR_NETLINK_H

#include <libmnl/libmnl.h>

#include "sys/route.h"

#define NL_BUFFER 65536

struct genl_family {
	u16 id;
	u8 version;
	u32 group; /* its first multicast group */
};

struct nl {
	struct mnl_socket *socket;
	int err; /* why it could not be opened, which fails every request */
	u32 seq;
	bool overflow; /* the request outgrew the buffer */
	char reason[256]; /* the kernel's words for the last error, or empty */
	char buffer[NL_BUFFER] __attribute__((aligned(8)));
};

typedef void nl_reply_fn(const struct nlmsghdr *reply, void *arg);

struct nl *nl_open(int bus);
void nl_close(struct nl *nl);

/* A request is built in the socket's buffer, and ends with nl_talk(). */
void nl_begin_genl(struct nl *nl, const struct genl_family *family, u8 command,
		   u16 flags);
void nl_put(struct nl *nl, u16 type, const void *data, size_t len);
void nl_put_u32(struct nl *nl, u16 type, u32 value);
void nl_put_u64(struct nl *nl, u16 type, u64 value);
void nl_put_text(struct nl *nl, u16 type, const char *text);
struct nlattr *nl_nest_begin(struct nl *nl, u16 type);
void nl_nest_end(struct nl *nl, struct nlattr *nest);
size_t nl_room(const struct nl *nl);
/* Sends the request and passes each reply to @fn, which may be NULL. */
int nl_talk(struct nl *nl, nl_reply_fn *fn, void *arg);

/* Each begins a request on a socket of its own, which keeps threads and namespaces apart. */
struct nl *nl_request(int bus, u16 type, u16 flags, const void *header,
		      size_t len);
struct nl *genl_request(const char *family, u8 command, u16 flags);
#define rtnl_request(type, flags, header) \
	nl_request(NETLINK_ROUTE, type, flags, header, sizeof(*(header)))
/* As nl_talk(), and closes that socket. A dump that a change disturbed gives -EINTR. */
int nl_finish(struct nl *nl, nl_reply_fn *fn, void *arg);

/* The first attribute of @type, after a header of @skip bytes; or NULL. */
const struct nlattr *nl_attr(const struct nlmsghdr *h, size_t skip, u16 type);
#define route_attr(h, type) nl_attr(h, sizeof(struct rtmsg), type)
/* The same in @nest, which may be NULL. */
const struct nlattr *nl_attr_in(const struct nlattr *nest, u16 type);
/* Copies up to @size bytes of the payload, and returns whether there is an @attr. */
bool nl_copy(void *to, size_t size, const struct nlattr *attr);

/* Without an @attr these are 0, empty, and no address. That follows @skip bytes. */
u32 nl_u32(const struct nlattr *attr);
const char *nl_text(const struct nlattr *attr);
struct ip nl_ip(const struct nlattr *attr, size_t skip);

/* Finds a generic netlink family and its first multicast group. */
int nl_family(struct nl *nl, const char *name, struct genl_family *family);

#endif
