// SPDX-License-Identifier: GPL-2.0
/* The names of the choices, and the table of each record. */
#include "model/verdict.h"

const char *const way_names[] = { "forward", "reverse", "both", NULL };
const char *const outcome_names[] = { "pass", "inconclusive", "fail", NULL };
const char *const state_names[] = { "configured", "sending", "listening",
				    "ended", NULL };
const char *const engine_names[] = { "auto",  "pool",	"copy",
				     "qdisc", "inject", "offload",
				     "xdp",   "direct", NULL };
const char *const pattern_names[] = { "stream", "reverse", "duplex",
				      "rr",	"crr",	   NULL };
static const char *const timing_names[] = { "constant", "poisson", "recorded",
					    "ramp", NULL };
static const char *const hook_names[] = { "rx_handler", "packet", "xdp",
					  "direct", NULL };
static const char *const bus_names[] = { "pci", "pcie", NULL };
static const char *const xdp_names[] = { NULL, "try", "on" };
static const char *const queue_names[] = { "near", "far", "elsewhere", "none",
					   NULL };
static const char *const part_names[] = { NULL, "senders", "receivers" };

const char *const finding_ids[] = {
	"narrow-slot",	   "slow-slot",	      "narrow-bridge",
	"bus-ceiling",	   "small-payload",   "small-read-request",
	"aspm-on",	   "bus-errors",      "port-down",
	"no-carrier",	   "half-duplex",     "slow-link",
	"link-changed",	   "offload-off",     "irqs-on-one-cpu",
	"irq-on-far-node", "slow-moderation", "missed-frames",
	"paused",	   "iommu-strict",    "iommu-translates",
	"cpu-governor",	   "eee-active",      NULL
};

const char *const limit_names[] = {
#define LIMIT(id, kind, name, sentence) name,
#include "model/limits.h"
#undef LIMIT
	NULL
};

const enum limit_kind limit_kinds[] = {
#define LIMIT(id, kind, name, sentence) kind,
#include "model/limits.h"
#undef LIMIT
	IN_DOUBT
};

const char *const limit_sentences[] = {
#define LIMIT(id, kind, name, sentence) sentence,
#include "model/limits.h"
#undef LIMIT
	NULL
};

const char *const end_names[END_KINDS] = {
	[WIRERATE_END_COUNT] = "count",
	[WIRERATE_END_TIME] = "time",
	[WIRERATE_END_STOPPED] = "stopped",
	[WIRERATE_END_OWNER_EXIT] = "owner-exit",
	[WIRERATE_END_OTHER_PORT] = "other-port",
	[WIRERATE_END_LINK_DOWN] = "link-down",
	[WIRERATE_END_CARRIER_LOST] = "carrier-lost",
	[WIRERATE_END_STALLED] = "stalled",
	[WIRERATE_END_DEVICE_REMOVED] = "device-removed",
	[WIRERATE_END_DEVICE_MOVED] = "device-moved",
	[WIRERATE_END_QUEUE_REMOVED] = "queue-removed",
	[WIRERATE_END_MTU_LOWERED] = "mtu-lowered",
	[WIRERATE_END_OFFLOAD_DISABLED] = "offload-disabled",
	[WIRERATE_END_CPU_OFFLINE] = "cpu-offline",
	[WIRERATE_END_SUSPEND] = "suspend",
	[WIRERATE_END_FRAME_CHANGED] = "frame-changed",
	[END_INTERRUPTED] = "interrupted",
	[END_PEER_LOST] = "peer-lost",
};

/* What a row may add; struct field says what each means. */
#define OF(tag) .type = tag##_type
#define KEY(text) .key = text
#define BARE KEY("")
#define OMIT .absence = ABSENT_OMIT
#define OR_NULL .absence = ABSENT_NULL
#define KEEP .absence = ABSENT_KEEP
#define REQUIRED .required = true
#define WITH(m) .with = offsetof(self, m)
#define WHEN(m, value) WITH(m), .when = (value) + 1
#define RANGE(least, most) .min = least, .max = most
#define STREAM(name) .attribute = WIRERATE_A_STREAM_##name

#define RECORD(tag)                              \
	const struct record *tag##_type(void)    \
	{                                        \
		typedef struct tag self;         \
		static const char name[] = #tag; \
		static const struct field fields[] = {
#define END_RECORD                                                   \
	{                                                            \
	}                                                            \
	}                                                            \
	;                                                            \
	static struct record table = { name, sizeof(self), fields }; \
	return &table;                                               \
	}
#define ROW(of_kind, m, text, ...)        \
	{ #m,                             \
	  text,                           \
	  FIELD_##of_kind,                \
	  offsetof(self, m),              \
	  sizeof(typeof(((self *)0)->m)), \
	  __VA_ARGS__ },
#define FIELD(declaration, ...) ROW(__VA_ARGS__)
#define MEMBER(declaration)

#include "model/records.h"
