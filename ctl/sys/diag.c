// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <netinet/tcp.h>

#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

#include "sys/load.h"
#include "sys/netlink.h"

#define STATES                                                            \
	(1 << TCP_ESTABLISHED | 1 << TCP_FIN_WAIT1 | 1 << TCP_FIN_WAIT2 | \
	 1 << TCP_CLOSE_WAIT | 1 << TCP_LAST_ACK)
#define SOCKET_LINK "socket:["
#define EXTENSION(name) (1 << (INET_DIAG_##name - 1))

struct dump {
	diag_fn *fn;
	void *arg;
	int protocol;
	u8 extensions;
};

static void take_attributes(struct diag_socket *s, const struct nlmsghdr *h)
{
	const size_t skip = sizeof(struct inet_diag_msg);
	const struct nlattr *info = nl_attr(h, skip, INET_DIAG_INFO);
	const struct nlattr *memory = nl_attr(h, skip, INET_DIAG_SKMEMINFO);

	if (info) {
		s->raw.info = mnl_attr_get_payload(info);
		s->raw.info_len = mnl_attr_get_payload_len(info);
	}
	if (memory) {
		s->raw.meminfo = mnl_attr_get_payload(memory);
		s->raw.meminfo_len = mnl_attr_get_payload_len(memory);
	}
	nl_copy(&s->mark, sizeof(u32), nl_attr(h, skip, INET_DIAG_MARK));
	nl_copy(s->congestion, sizeof(s->congestion) - 1,
		nl_attr(h, skip, INET_DIAG_CONG));
}

static union address endpoint(int family, const void *bytes, u16 port)
{
	struct ip ip = ip_from(bytes, family == AF_INET ? 4 : 16);
	union address a = address_from(&ip, ntohs(port));

	return address_plain(&a);
}

static void on_message(const struct nlmsghdr *header, void *arg)
{
	const struct inet_diag_msg *m = mnl_nlmsg_get_payload(header);
	const struct inet_diag_sockid *id = &m->id;
	const struct dump *dump = arg;
	struct diag_socket s = {
		.cookie = (u64)id->idiag_cookie[1] << 32 | id->idiag_cookie[0],
		.local = endpoint(m->idiag_family, id->idiag_src,
				  id->idiag_sport),
		.remote = endpoint(m->idiag_family, id->idiag_dst,
				   id->idiag_dport),
		.inode = m->idiag_inode,
		.device = (int)id->idiag_if,
		.udp = dump->protocol == IPPROTO_UDP,
		.uid = m->idiag_uid,
		.raw = { .unread_bytes = m->idiag_rqueue, .at_ns = now_ns() },
	};

	take_attributes(&s, header);
	if (s.raw.info || !dump->extensions)
		dump->fn(&s, dump->arg);
}

static int dump_family(u8 family, struct dump *dump)
{
	struct inet_diag_req_v2 request = { family, dump->protocol,
					    dump->extensions,
					    .idiag_states = STATES };

	return nl_finish(nl_request(NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY,
				    NLM_F_DUMP, &request, sizeof(request)),
			 on_message, dump);
}

static int dump_protocol(struct dump *dump)
{
	return dump_family(AF_INET, dump) ?: dump_family(AF_INET6, dump);
}

int diag_dump(diag_fn *fn, void *arg)
{
	u8 all = EXTENSION(INFO) | EXTENSION(SKMEMINFO) | EXTENSION(CONG);
	int err = dump_protocol(&(struct dump){ fn, arg, IPPROTO_TCP, all });

	if (err)
		return fail("cannot list the TCP sockets: %s; try 'modprobe "
			    "tcp_diag'",
			    strerror(-err));
	return 0;
}

int diag_connections(diag_fn *fn, void *arg)
{
	int err = dump_protocol(&(struct dump){ fn, arg, IPPROTO_TCP, 0 });

	if (err)
		return err;
	err = dump_protocol(&(struct dump){ fn, arg, IPPROTO_UDP, 0 });
	/* Many kernels are built without udp_diag. */
	return err == -ENOENT ? 0 : err;
}

void socket_holders(void (*fn)(u32 inode, int pid, void *arg), void *arg)
{
	glob_t files __cleanup(globfree) = {};

	glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *path = files.gl_pathv[i];
		char link[32] = "";

		/* Following the link could hang, on a dead NFS server. */
		if (readlink(path, link, sizeof(link) - 1) > 0 &&
		    !strncmp(link, SOCKET_LINK, strlen(SOCKET_LINK)))
			fn(strtoul(link + strlen(SOCKET_LINK), NULL, 10),
			   (int)strtol(path + strlen("/proc/"), NULL, 10), arg);
	}
}
