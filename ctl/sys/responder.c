// SPDX-License-Identifier: GPL-2.0
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <netinet/icmp6.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "base/wire.h"
#include "sys/module.h"
#include "sys/responder.h"

/* A router hands these messages to a slow CPU, which drops a burst. */
#define BURST 16
#define BURST_GAP_US 2000
/* The joins of one turn. */
#define TURN 256
/* Longer than any message that matters, with its options. */
#define SNAP_LEN 256

#define LOAD(size, at) BPF_STMT(BPF_LD | (size) | BPF_IND, at)
#define IF_IS(value, yes, no) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)

/*
 * The socket must hear every protocol, since only then is it told of a tag.
 * So this keeps the test's own frames from it. X is the length of an inner tag.
 */
static struct sock_filter only_discovery[] = {
	BPF_STMT(BPF_LDX | BPF_IMM, 0),
	LOAD(BPF_H, 12),
	IF_IS(ETH_P_8021Q, 0, 2),
	BPF_STMT(BPF_LDX | BPF_IMM, VLAN_TAG),
	LOAD(BPF_H, 12),
	IF_IS(ETH_P_ARP, 6, 0),
	IF_IS(ETH_P_IPV6, 0, 6),
	LOAD(BPF_B, ETH_HLEN + 6),
	IF_IS(IPPROTO_ICMPV6, 0, 4),
	LOAD(BPF_B, ETH_HLEN + 40),
	IF_IS(ND_NEIGHBOR_SOLICIT, 1, 0),
	IF_IS(ND_NEIGHBOR_ADVERT, 0, 1),
	BPF_STMT(BPF_RET | BPF_K, SNAP_LEN),
	BPF_STMT(BPF_RET | BPF_K, 0),
};

int responder_open(struct responder *r)
{
	const struct sock_fprog filter = { ARRAY_SIZE(only_discovery),
					   only_discovery };

	r->fd = socket_on_port(r->port.ifindex, ETH_P_ALL, &filter);
	if (r->fd < 0 && errno == EPERM)
		return deny("--gateway needs root, to answer on %s; use sudo",
			    r->port.name);
	if (r->fd < 0)
		return fail("cannot listen for the gateway on %s: %m",
			    r->port.name);
	return 0;
}

void responder_close(struct responder *r)
{
	if (r->stop >= 0) {
		eventfd_write(r->stop, 1);
		pthread_join(r->thread, NULL);
		close(r->stop);
	}
	closep(&r->fd);
}

static void send_paced(int fd, const struct discovery *m)
{
	static __thread unsigned int sent;
	u8 frame[DISCOVERY_MAX];

	send(fd, frame, discovery_write(m, frame), MSG_DONTWAIT);
	if (m->kind != DISCOVERY_TELL && ++sent % BURST == 0)
		usleep(BURST_GAP_US);
}

void discovery_tell(int fd, struct discovery m, const struct block *targets,
		    u32 turn)
{
	for (u32 i = 0; i < (turn ? MIN(targets->n, TURN) : targets->n); i++) {
		m.target = block_at(targets, (turn * TURN + i) % targets->n);
		send_paced(fd, &m);
	}
}

static struct discovery from_us(const struct responder *r, struct discovery m)
{
	m.tags = r->tags;
	m.sender_mac = r->mac;
	return m;
}

void responder_send(const struct responder *r, struct discovery m)
{
	m = from_us(r, m);
	send_paced(r->fd, &m);
}

bool responder_receive(const struct responder *r, struct discovery *m)
{
	struct receipt receipt;
	u8 frame[SNAP_LEN];
	ssize_t len;

	while ((len = socket_receive(r->fd, 0, frame, SNAP_LEN, &receipt)) >= 0)
		if (discovery_read(frame, len, receipt.tag & 0xfff, m) &&
		    tags_equal(m->tags, r->tags) && m->sender_mac != r->mac)
			return true;
	return false;
}

void responder_give(struct responder *r, struct block block)
{
	for (struct block *had = r->given; had < r->given + r->nr_given;
	     had++) {
		int ahead = block_find(had, &block.first);
		int behind = block_find(&block, &had->first);

		if (ahead >= 0)
			had->n = MAX(had->n, ahead + block.n);
		else if (behind >= 0)
			*had = (struct block){ block.first,
					       MAX(block.n, behind + had->n) };
		if (ahead >= 0 || behind >= 0)
			return;
	}
	if (block.n)
		r->given[r->nr_given++] = block;
}

bool responder_was_given(const struct responder *r, const struct ip *ip)
{
	for (unsigned int i = 0; i < r->nr_given; i++)
		if (block_find(&r->given[i], ip) >= 0)
			return true;
	return false;
}

static bool is_ours(const struct responder *r, const struct ip *ip)
{
	return ip->len &&
	       (responder_was_given(r, ip) || block_find(&r->chosen, ip) >= 0);
}

/* A host's need of an address comes before a test's (RFC 5227, 2.4). */
static bool is_conflict(const struct responder *r, struct discovery *m)
{
	if (m->kind == DISCOVERY_ASK && !m->sender.len && !m->from_wirerate)
		m->sender = m->target;
	return is_ours(r, &m->sender) &&
	       !(r->proxy && m->sender_mac == r->next_hop);
}

static void answer(struct responder *r, const struct discovery *ask)
{
	struct discovery tell = { DISCOVERY_TELL, ask->target, ask->sender };
	bool ours = is_ours(r, &ask->target);

	/* A router may ask from another of its addresses, but it sends no probe. */
	if (ask->sender.len && ours)
		__atomic_add_fetch(&r->asked, 1, __ATOMIC_RELAXED);
	if (ask->sender.len && ip_equal(&ask->target, &r->spare))
		__atomic_add_fetch(&r->asked_spare, 1, __ATOMIC_RELAXED);
	if (!ours)
		return;
	if (ask->sender.len || ask->target.len == 4)
		tell.to_mac = ask->sender_mac;
	responder_send(r, tell);
}

/* A snooping switch passes the gateway's solicitations only to those who join. */
static void join_groups(const struct responder *r, u32 turn)
{
	struct discovery join =
		from_us(r, (struct discovery){ DISCOVERY_JOIN });

	for (unsigned int i = 0; r->home.len == 16 && i <= r->nr_given; i++)
		discovery_tell(r->fd, join, i ? &r->given[i - 1] : &r->chosen,
			       turn);
}

static void follow_gateway(struct responder *r, const struct discovery *m)
{
	u64 mac = m->sender_mac;

	if (!ip_equal(&m->sender, &r->subnet.gateway) || mac == r->next_hop ||
	    !mac || mac_is_group(mac))
		return;
	__atomic_store_n(&r->next_hop, mac, __ATOMIC_RELAXED);
	responder_introduce(r);
}

static void *respond(void *responder)
{
	struct responder *r = responder;
	struct pollfd watch[] = { { r->fd, POLLIN }, { r->stop, POLLIN } };
	u64 began = now_ns();
	struct discovery m;

	for (u32 turn = 0;
	     poll(watch, ARRAY_SIZE(watch), 1000) < 0 || !watch[1].revents;) {
		struct discovery seen;

		/* The question finds a gateway that has moved and not said so. */
		if ((now_ns() - began) / REJOIN_NS > turn) {
			join_groups(r, ++turn);
			responder_send(
				r, (struct discovery){ DISCOVERY_ASK, r->home,
						       r->subnet.gateway });
		}
		if (!responder_receive(r, &m))
			continue;
		follow_gateway(r, &m);
		seen = m;
		if (is_conflict(r, &seen)) {
			r->conflict = seen;
			__atomic_store_n(&r->gave_up, true, __ATOMIC_RELEASE);
			break;
		}
		if (m.kind == DISCOVERY_ASK && m.target.len)
			answer(r, &m);
	}
	return NULL;
}

int responder_start(struct responder *r)
{
	int stop = eventfd(0, EFD_CLOEXEC);

	r->stop = stop;
	r->next_hop = r->gateway_mac;
	join_groups(r, 0);
	if (stop >= 0 && !pthread_create(&r->thread, NULL, respond, r))
		return 0;
	r->stop = -1;
	close(stop);
	return fail("cannot start a thread to answer the gateway on %s",
		    r->port.name);
}

static void introduce(const struct responder *r, const struct block *block)
{
	struct discovery ask = { DISCOVERY_ASK, .target = r->subnet.gateway };

	for (u32 i = 0; i < block->n; i++) {
		ask.sender = block_at(block, i);
		responder_send(r, ask);
	}
}

void responder_introduce(const struct responder *r)
{
	module_redirect(r->port.ifindex, r->gateway_mac,
			__atomic_load_n(&r->next_hop, __ATOMIC_RELAXED));
	if (__atomic_load_n(&r->gave_up, __ATOMIC_ACQUIRE))
		return;
	introduce(r, r->scattered ? &r->chosen : &(struct block){ r->home, 1 });
	for (unsigned int i = 0; r->receives && i < r->nr_given; i++)
		introduce(r, &r->given[i]);
}
