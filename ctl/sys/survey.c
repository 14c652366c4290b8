// SPDX-License-Identifier: GPL-2.0
/*
 * Resolves the gateway, checks that the given addresses are unused, and picks and locks
 * free ones, probing as in RFC 5227 and RFC 4862.
 */
#include <ifaddrs.h>

#include "base/format.h"
#include "base/interrupt.h"
#include "sys/responder.h"

/*
 * Rounds of probes that show an address to be free. They count only once the gateway has
 * answered, which proves that the path works.
 */
#define QUIET_ROUNDS 3
#define ROUNDS_MAX 12
#define ROUND_NS (250 * NSEC_PER_MSEC)
/* If one address is wanted, this many are tried first, to avoid scanning the subnet. */
#define FEW 8

struct survey {
	struct responder *r;
	struct block candidates;
	bool taken[CHOSEN_MAX];
	u64 holder[CHOSEN_MAX]; /* the MAC address that last claimed it */
	bool answered; /* by the gateway */
	struct error clash; /* with a given address */
};

static void take_candidate(struct survey *s, const struct ip *ip)
{
	int index = block_find(&s->candidates, ip);

	if (index >= 0)
		s->taken[index] = true;
}

static void note_holder(struct survey *s, const struct ip *ip, const char *who)
{
	take_candidate(s, ip);
	if (responder_was_given(s->r, ip))
		error_keep(
			&s->clash,
			refuse("%s is in use by %s, so %s cannot take it; "
			       "give other addresses, or none to have free ones chosen",
			       ip_text(ip).s, who, s->r->port.name));
}

/* Marks this host's addresses as taken, since it does not answer its own probes. */
static void note_own_addresses(struct survey *s)
{
	struct ifaddrs *list = NULL;

	getifaddrs(&list);
	for (const struct ifaddrs *a = list; a; a = a->ifa_next) {
		struct ip ip;

		if (!a->ifa_addr || (a->ifa_addr->sa_family != AF_INET &&
				     a->ifa_addr->sa_family != AF_INET6))
			continue;
		ip = address_ip((const union address *)a->ifa_addr);
		if (!strcmp(a->ifa_name, s->r->port.name))
			take_candidate(s, &ip);
		else
			note_holder(s, &ip, a->ifa_name);
	}
	freeifaddrs(list);
}

static void note_message(struct survey *s, const struct discovery *m)
{
	struct responder *r = s->r;
	u64 mac = m->sender_mac;
	int index = block_find(&s->candidates, &m->sender);

	if (ip_equal(&m->sender, &r->subnet.gateway)) {
		if (m->kind != DISCOVERY_TELL)
			return;
		r->gateway_mac = m->sender_mac;
		s->answered = true;
	} else if (m->sender.len) {
		if (index >= 0)
			s->holder[index] = mac;
		if (!r->proxy || mac != r->gateway_mac)
			note_holder(s, &m->sender, fmt_mac(mac).s);
	} else if (mac < r->mac) {
		/*
		 * If two hosts probe for one address, the one with the higher MAC
		 * address yields.
		 */
		take_candidate(s, &m->target);
	}
}

static void listen_until(struct survey *s, u64 deadline)
{
	struct discovery m;

	do {
		if (responder_receive(s->r, &m))
			note_message(s, &m);
	} while (wait_until(deadline, s->r->fd) &&
		 now_ns() < deadline + ROUND_NS);
}

/*
 * Probes each address but the gateway's: a router that is still in duplicate address
 * detection would give its own up.
 */
static void ask_if_taken(struct survey *s, const struct block *block)
{
	for (u32 i = 0; i < block->n && !interrupted(); i++) {
		struct discovery ask = { DISCOVERY_ASK,
					 .target = block_at(block, i) };

		if (!ip_equal(&ask.target, &s->r->subnet.gateway))
			responder_send(s->r, ask);
		listen_until(s, now_ns());
	}
}

/*
 * A source address that no other host has: our IPv6 link-local one, or the IPv4 network
 * address. A /31 or /32 has none, so it gets our own.
 */
static struct ip neutral_address(const struct responder *r)
{
	struct ip ip = r->subnet.network;

	if (ip.len == 16)
		return link_local_address(r->mac);
	if (r->subnet.prefix > 30)
		return r->home;
	be_put(ip.bytes, 4,
	       be_get(ip.bytes, 4) & ~0ULL << (32 - r->subnet.prefix));
	return ip;
}

static bool is_free(const struct survey *s, u32 index)
{
	struct ip ip = block_at(&s->candidates, index);

	return !s->taken[index] && !ip_equal(&ip, &s->r->subnet.gateway);
}

/* The first run of free addresses that is @wanted long, or else the longest. */
static void choose(struct survey *s, unsigned int wanted)
{
	struct responder *r = s->r;
	u32 run = 0;

	r->chosen = (struct block){};
	for (u32 i = 0; i < s->candidates.n && r->chosen.n < wanted; i++) {
		struct ip ip = block_at(&s->candidates, i);

		s->taken[i] |= is_free(s, i) && !lock_address(&ip);
		run = is_free(s, i) ? run + 1 : 0;
		if (run > r->chosen.n)
			r->chosen = (struct block){
				block_at(&s->candidates, i + 1 - run), run
			};
	}
	r->home = wanted ? r->chosen.first : r->given->first;
	r->spare = (struct ip){};
	for (u32 i = 0; i < s->candidates.n; i++) {
		struct ip ip = block_at(&s->candidates, i);

		if (is_free(s, i) && !responder_was_given(r, &ip) &&
		    !ip_equal(&ip, &r->home))
			r->spare = ip;
	}
}

/* Whether no candidate is free, and the gateway has claimed most of them. */
static bool is_proxied(const struct survey *s)
{
	u32 claimed = 0, others = 0;

	for (u32 i = 0; i < s->candidates.n; i++) {
		if (is_free(s, i))
			return false;
		claimed += s->holder[i] == s->r->gateway_mac;
		others += !!s->holder[i];
	}
	return s->answered && 2 * claimed > others;
}

static int survey(struct responder *r, unsigned int wanted, u32 among)
{
	struct survey s = { r, subnet_hosts(&r->subnet, among) };
	struct discovery ask = { DISCOVERY_ASK, .target = r->subnet.gateway };

	note_own_addresses(&s);
	for (const struct block *b = r->given; b < r->given + r->nr_given;
	     b++) {
		for (u32 i = 0; i < b->n; i++) {
			struct ip ip = block_at(b, i);

			if (!lock_address(&ip))
				note_holder(&s, &ip,
					    "another wirerate command");
		}
	}
	for (int round = 0, quiet = 0; quiet < QUIET_ROUNDS && !s.clash.err;
	     round++) {
		bool probes = s.answered || round < QUIET_ROUNDS;

		if (interrupted())
			return fail("interrupted");
		if (!s.answered && round == ROUNDS_MAX)
			return -ETIMEDOUT;
		/*
		 * Later rounds use our own address, since some routers answer only hosts
		 * of their subnet.
		 */
		ask.sender = round < QUIET_ROUNDS ? neutral_address(r) :
						    r->home;
		if (!s.answered && ask.sender.len)
			responder_send(r, ask);
		for (unsigned int i = 0; probes && i <= r->nr_given; i++)
			ask_if_taken(&s, i ? &r->given[i - 1] : &s.candidates);
		listen_until(&s, now_ns() + ROUND_NS);
		choose(&s, wanted);
		quiet += probes && s.answered;
	}
	/* A router may have a few addresses of its own, so a proxy shows only among many. */
	if (!r->proxy && is_proxied(&s)) {
		r->proxy = among > FEW;
		return survey(r, wanted, CHOSEN_MAX);
	}
	return error_resume(&s.clash);
}

int responder_survey(struct responder *r, unsigned int wanted)
{
	int err;

	/*
	 * With no given address in the subnet, one is chosen: those outside need it as
	 * their next hop.
	 */
	wanted = MIN(MAX(wanted, !r->nr_given), CHOSEN_MAX);
	err = survey(r, wanted, wanted > 1 ? CHOSEN_MAX : FEW);
	if (!err && !r->home.len && wanted == 1)
		err = survey(r, wanted, CHOSEN_MAX);
	if (err == -ETIMEDOUT)
		error_set(
			"no answer from the gateway %s on %s; check that address, that the router's port is up%s, and that --gateway has the near side first",
			ip_text(&r->subnet.gateway).s, r->port.name,
			r->tags.vlan || r->tags.svlan ? " and has this VLAN" :
							"");
	if (!err && !r->home.len)
		return refuse(
			"on %s every address that was tried in the subnet of %s is in use; name a free one with --src or --dst",
			r->port.name, subnet_text(&r->subnet).s);
	return err;
}
