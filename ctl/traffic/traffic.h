/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one sender is asked to send. It travels as a spec: a JSON object from
 * option names to their text. A command line, a profile's section and a trial
 * of a search all make one, and this host or a far one reads it the same way.
 */
#ifndef WR_TRAFFIC_H
#define WR_TRAFFIC_H

#include "cli/opt.h"
#include "judge/wire.h"
#include "nl/module.h"
#include "result.h"

#define FRAME_MAX (WIRERATE_MAX_FRAME_LEN + 4)
#define SIZES_MAX 64
/* The longest round of sizes, once the weights are in their lowest terms. */
#define ROUND_MAX 16384
#define PAYLOAD_MAX 256

/* Every size from @first to @last comes @weight times in a round. */
struct sizes {
	const char *text; /* NULL for the smallest that fits */
	bool mtu;
	unsigned int n;
	struct {
		u32 first, last, weight;
	} part[SIZES_MAX];
};

/* What can be given as a range, and so can be drawn at random. */
enum vary {
	VARY_DST_MAC,
	VARY_SRC_MAC,
	VARY_SVLAN,
	VARY_VLAN,
	VARY_DSCP,
	VARY_TTL,
	VARY_SRC,
	VARY_DST,
	VARY_SRC_PORT,
	VARY_DST_PORT,
	VARY_MPLS,
	VARY_SIZE,
	VARY_COUNT
};

enum {
	PROTO_UDP,
	PROTO_TCP
};

enum {
	STAMP_WIRERATE,
	STAMP_PKTGEN
};

struct traffic {
	struct rate rate, ramp;
	u64 count, burst, loops;
	int timing, engine;
	struct list cpus, queues;

	struct sizes sizes;
	struct range range[VARY_MPLS];
	struct labels {
		unsigned int n;
		struct range label[WR_MAX_LABELS];
	} mpls;
	u64 vlan_priority, svlan_priority;
	struct payload {
		unsigned int len;
		u8 byte[PAYLOAD_MAX];
		bool random;
	} payload;
	unsigned int random; /* a bit for each enum vary */
	u64 seed, flow_length;
	int proto, stamp;
	bool identical, ipv6;
	const char *pcap;
};

extern const struct opt traffic_pace_opts[], traffic_content_opts[];
extern const char *const traffic_timings[], *const traffic_protocols[];

/* @traffic points into @spec. Keys that are not options are left alone. */
int traffic_from_spec(struct traffic *traffic, json_object *spec);
/* Refuses frames that have nowhere to go. */
int traffic_check_destination(const struct traffic *traffic);

/* sizes.c */
int parse_sizes(const char *text, struct sizes *sizes);
/* One round, each size spread evenly through it. The caller frees it. */
u32 *sizes_round(const struct sizes *sizes, size_t *len);

/* deck.c */
/* Refuses another frame, or file of them, of @bytes that the run cannot hold. */
int deck_check(const struct deck *deck, u64 bytes);
/* Points @frame at @len new zeros. */
int deck_append(struct deck *deck, u32 len, u8 **frame);
void deck_free(struct deck *deck);

/*
 * frame.c and pcap.c each fill @sender's deck and layout. @traffic has both
 * MAC addresses, unless a capture is to keep its own.
 */
int frames_build(const struct traffic *traffic, const char *dev, u32 mtu,
		 struct module_sender *sender);
int frames_replay(const struct traffic *traffic, const char *dev, u32 mtu,
		  struct module_sender *sender);

/* Whether the frames that frames_replay() made for @lender will do for @traffic. */
bool frames_can_share(const struct traffic *traffic,
		      const struct traffic *lender);
/* As frames_replay(), but takes the frames from @deck, which is @lender's. */
int frames_share(const struct traffic *traffic, const struct traffic *lender,
		 const struct deck *deck, const char *dev, u32 mtu,
		 struct module_sender *sender);

static inline u64 be_get(const u8 *p, unsigned int len)
{
	u64 value = 0;

	while (len--)
		value = value << 8 | *p++;
	return value;
}

static inline void be_put(u8 *p, unsigned int len, u64 value)
{
	for (; len--; value >>= 8)
		p[len] = (u8)value;
}

#endif
