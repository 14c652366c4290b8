/* SPDX-License-Identifier: GPL-2.0 */
/* A gateway's subnet, and runs of addresses in it. Nothing here does I/O. */
#ifndef WR_SYS_SUBNET_H
#define WR_SYS_SUBNET_H

#include <netinet/in.h>

#include "base/units.h"
#include "sys/route.h"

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

#endif
