/* SPDX-License-Identifier: GPL-2.0 */
/* What one stream is asked to send. */
#ifndef WR_TRAFFIC_H
#define WR_TRAFFIC_H

#include <wirerate/stamp.h>

#include "base/opt.h"
#include "model/model.h"

#define FRAME_MAX (WIRERATE_MAX_FRAME_LEN + 4)
#define SIZES_MAX 64
/* The longest round of sizes, once the weights are in their lowest terms. */
#define ROUND_MAX 16384
#define PAYLOAD_MAX 256
#define TRAFFIC_OPTS 33

/* Every size from @first to @last comes @weight times in a round. */
struct sizes {
	const char *text; /* as it was typed, if it was */
	bool mtu;
	unsigned int n;
	struct size_part {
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

/* All zeros has no option set. It points to its texts, and owns nothing. */
struct traffic {
	const char *name; /* of its section in a profile, or NULL */
	/* For each option that is set: its text as typed, or else "". */
	const char *given[TRAFFIC_OPTS];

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
		bool mixed; /* random bytes take turns with zeros, ones and alternating bits */
	} payload;
	unsigned int random; /* a bit for each enum vary */
	int proto, stamp;
	bool identical, ipv6, frame_bits;
	u8 shares; /* of a port, if it is one of several equal ones */
	u64 seed, flow_length;
	const char *pcap;
};

#define FRAME_BITS_HELP \
	"rates and marks in bits count frames alone, with no preamble or gap, as contracts do"

/* The last are for frames without our stamp. */
extern const struct opt traffic_pace_opts[], traffic_content_opts[],
	traffic_stamp_opts[];

/* Sets an option from its text, which must outlive @traffic. */
int traffic_parse(struct traffic *traffic, const char *option,
		  const char *text);
/* The same, unless the option is set already. The text must be valid. */
void traffic_default(struct traffic *traffic, const char *option,
		     const char *text);
/* The text of an option that is set, or "" if it has none; otherwise NULL. */
const char *traffic_given(const struct traffic *traffic, const char *option);
/* Sets the option that has this member. */
#define traffic_set(t, member, ...)                                    \
	do {                                                           \
		(t)->member = (__VA_ARGS__);                           \
		traffic_mark(t, offsetof(struct traffic, member), ""); \
	} while (0)
void traffic_mark(struct traffic *traffic, size_t offset, const char *text);
/* Swaps the two ends' addresses. The CPUs do not hold on @another_host. */
void traffic_reverse(struct traffic *traffic, bool another_host);
/* Makes it stream @i of @n that share its rate and count evenly. */
int traffic_divide(struct traffic *traffic, unsigned int i, unsigned int n);
/* Whether its IP destinations are groups, or all hosts. */
bool traffic_has_groups(const struct traffic *traffic);
/* Refuses options that do not go together, and fills in what they imply. */
int traffic_settle(struct traffic *traffic);
/* Sets the ranges that --random implies, as if they had been given. */
void traffic_name_ranges(struct traffic *traffic);
/* The options by name, as results and the peer protocol have them. */
void traffic_to_options(const struct traffic *traffic,
			struct pair_array *options);
int traffic_from_options(struct traffic *traffic,
			 const struct pair_array *options);
/* Refuses frames that have nowhere to go. */
int traffic_check_destination(const struct traffic *traffic);

/* sizes.c */
int parse_sizes(const char *text, struct sizes *sizes);
struct sizes sizes_of(u32 size);
/* These three are 0, 0 and NAN where there is none. */
u32 sizes_least(const struct sizes *sizes);
u32 sizes_most(const struct sizes *sizes);
double sizes_mean(const struct sizes *sizes);
bool sizes_differ(const struct sizes *sizes);
/* A named mix means the least frame by its 64, so that grows to @shortest. */
void sizes_fit(struct sizes *sizes, u32 shortest);
/* One round, each size spread evenly through it. The caller frees it. */
u32 *sizes_round(const struct sizes *sizes, size_t *len);

static inline struct range range_of(const u8 *value, unsigned int len)
{
	struct range range = { len };

	memcpy(range.first, value, len);
	memcpy(range.last, value, len);
	return range;
}

static inline struct range mac_range(u64 mac)
{
	u8 bytes[6];

	be_put(bytes, sizeof(bytes), mac);
	return range_of(bytes, sizeof(bytes));
}

/* The first value of a range of up to 8 bytes. */
static inline u64 range_first(const struct range *range, u64 absent)
{
	return range->len ? be_get(range->first, range->len) : absent;
}

static inline u64 range_last(const struct range *range, u64 absent)
{
	return range->len ? be_get(range->last, range->len) : absent;
}

static inline bool range_varies(const struct range *range)
{
	return memcmp(range->first, range->last, range->len) != 0;
}

#endif
