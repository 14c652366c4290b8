// SPDX-License-Identifier: GPL-2.0
#include <linux/genetlink.h>

#include "sys/netlink.h"

struct talk {
	struct nl *nl;
	nl_reply_fn *fn;
	void *arg;
	int err;
};

static struct nlmsghdr *request(const struct nl *nl)
{
	return (struct nlmsghdr *)nl->buffer;
}

struct nl *nl_open(int bus)
{
	struct nl *nl = must(calloc(1, sizeof(*nl)));
	int on = 1;

	nl->socket = mnl_socket_open2(bus, SOCK_CLOEXEC);
	if (!nl->socket || mnl_socket_bind(nl->socket, 0, MNL_SOCKET_AUTOPID)) {
		nl->err = -errno;
		return nl;
	}
	mnl_socket_setsockopt(nl->socket, NETLINK_EXT_ACK, &on, sizeof(on));
	mnl_socket_setsockopt(nl->socket, NETLINK_CAP_ACK, &on, sizeof(on));
	return nl;
}

void nl_close(struct nl *nl)
{
	if (nl && nl->socket)
		mnl_socket_close(nl->socket);
	free(nl);
}

static void begin(struct nl *nl, u16 type, u16 flags, const void *header,
		  size_t len)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(nl->buffer);

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	nlh->nlmsg_seq = ++nl->seq;
	nl->overflow = false;
	memcpy(mnl_nlmsg_put_extra_header(nlh, len), header, len);
}

void nl_begin_genl(struct nl *nl, const struct genl_family *family, u8 command,
		   u16 flags)
{
	struct genlmsghdr header = { command, family->version };

	begin(nl, family->id, flags, &header, sizeof(header));
}

void nl_put(struct nl *nl, u16 type, const void *data, size_t len)
{
	if (!mnl_attr_put_check(request(nl), NL_BUFFER, type, len, data))
		nl->overflow = true;
}

void nl_put_u32(struct nl *nl, u16 type, u32 value)
{
	nl_put(nl, type, &value, sizeof(value));
}

void nl_put_u64(struct nl *nl, u16 type, u64 value)
{
	nl_put(nl, type, &value, sizeof(value));
}

void nl_put_text(struct nl *nl, u16 type, const char *text)
{
	nl_put(nl, type, text, strlen(text) + 1);
}

struct nlattr *nl_nest_begin(struct nl *nl, u16 type)
{
	struct nlattr *nest =
		mnl_attr_nest_start_check(request(nl), NL_BUFFER, type);

	nl->overflow |= !nest;
	return nest;
}

void nl_nest_end(struct nl *nl, struct nlattr *nest)
{
	if (nest)
		mnl_attr_nest_end(request(nl), nest);
}

size_t nl_room(const struct nl *nl)
{
	return NL_BUFFER - request(nl)->nlmsg_len;
}

const struct nlattr *nl_attr(const struct nlmsghdr *h, size_t skip, u16 type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, h, skip)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

const struct nlattr *nl_attr_in(const struct nlattr *nest, u16 type)
{
	const struct nlattr *attr;

	if (!nest)
		return NULL;
	mnl_attr_for_each_nested(attr, nest)
		if (mnl_attr_get_type(attr) == type)
			return attr;
	return NULL;
}

bool nl_copy(void *to, size_t size, const struct nlattr *attr)
{
	if (attr)
		memcpy(to, mnl_attr_get_payload(attr),
		       MIN(size, mnl_attr_get_payload_len(attr)));
	return attr;
}

u32 nl_u32(const struct nlattr *attr)
{
	return attr ? mnl_attr_get_u32(attr) : 0;
}

const char *nl_text(const struct nlattr *attr)
{
	return attr ? mnl_attr_get_str(attr) : "";
}

struct ip nl_ip(const struct nlattr *attr, size_t skip)
{
	size_t len = attr ? mnl_attr_get_payload_len(attr) - skip : 0;

	if (len != 4 && len != 16)
		return (struct ip){};
	return ip_from(mnl_attr_get_payload(attr) + skip, len);
}

static int on_reply(const struct nlmsghdr *nlh, void *data)
{
	struct talk *talk = data;

	if (talk->fn)
		talk->fn(nlh, talk->arg);
	return MNL_CB_OK;
}

/* An ack and the end of a dump both start with an errno, and may say why. */
static int on_end(const struct nlmsghdr *nlh, void *data)
{
	size_t skip = nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) :
						       sizeof(int);
	struct talk *talk = data;

	if (mnl_nlmsg_get_payload_len(nlh) < skip)
		return MNL_CB_STOP;
	talk->err = *(int *)mnl_nlmsg_get_payload(nlh);
	/* The kernel ends the text with a NUL, and the last byte here is never written. */
	if (nlh->nlmsg_flags & NLM_F_ACK_TLVS)
		nl_copy(talk->nl->reason, sizeof(talk->nl->reason) - 1,
			nl_attr(nlh, skip, NLMSGERR_ATTR_MSG));
	return MNL_CB_STOP;
}

int nl_talk(struct nl *nl, nl_reply_fn *fn, void *arg)
{
	mnl_cb_t control[] = { [NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end };
	struct talk talk = { .nl = nl, .fn = fn, .arg = arg };
	int status = MNL_CB_OK;

	nl->reason[0] = '\0';
	if (nl->err || nl->overflow)
		return nl->err ?: -EMSGSIZE;
	if (mnl_socket_sendto(nl->socket, nl->buffer, request(nl)->nlmsg_len) <
	    0)
		return -errno;
	while (status == MNL_CB_OK) {
		ssize_t len =
			mnl_socket_recvfrom(nl->socket, nl->buffer, NL_BUFFER);

		if (len < 0 && errno == EINTR)
			continue;
		if (len < 0)
			return -errno;
		status = mnl_cb_run2(nl->buffer, len, nl->seq, 0, on_reply,
				     &talk, control, ARRAY_SIZE(control));
	}
	return status < 0 ? -errno : talk.err;
}

static void on_family(const struct nlmsghdr *reply, void *arg)
{
	const struct nlattr *groups =
		nl_attr(reply, GENL_HDRLEN, CTRL_ATTR_MCAST_GROUPS);
	struct genl_family *family = arg;

	nl_copy(&family->id, sizeof(family->id),
		nl_attr(reply, GENL_HDRLEN, CTRL_ATTR_FAMILY_ID));
	family->version =
		nl_u32(nl_attr(reply, GENL_HDRLEN, CTRL_ATTR_VERSION));
	/* The groups are numbered from 1. */
	family->group = nl_u32(
		nl_attr_in(nl_attr_in(groups, 1), CTRL_ATTR_MCAST_GRP_ID));
}

int nl_family(struct nl *nl, const char *name, struct genl_family *family)
{
	static const struct genl_family control = { GENL_ID_CTRL, 1 };

	*family = (struct genl_family){};
	nl_begin_genl(nl, &control, CTRL_CMD_GETFAMILY, 0);
	nl_put_text(nl, CTRL_ATTR_FAMILY_NAME, name);
	return nl_talk(nl, on_family, family);
}

struct nl *nl_request(int bus, u16 type, u16 flags, const void *header,
		      size_t len)
{
	struct nl *nl = nl_open(bus);

	begin(nl, type, flags, header, len);
	return nl;
}

struct nl *genl_request(const char *name, u8 command, u16 flags)
{
	struct nl *nl = nl_open(NETLINK_GENERIC);
	struct genl_family family;

	nl->err = nl_family(nl, name, &family);
	nl_begin_genl(nl, &family, command, flags);
	return nl;
}

int nl_finish(struct nl *nl, nl_reply_fn *fn, void *arg)
{
	int err = nl_talk(nl, fn, arg);

	/* WireGuard's replies hold its keys. */
	explicit_bzero(nl->buffer, sizeof(nl->buffer));
	nl_close(nl);
	return err;
}
