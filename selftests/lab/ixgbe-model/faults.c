// SPDX-License-Identifier: GPL-2.0
/* Faults that come and go: which frames they hit, and the log of what they hit. */
#include <inttypes.h>
#include <string.h>

#include "frame.h"
#include "port.h"

enum {
	/* The other direction is running if it has sent a frame this recently. */
	DUPLEX_NS = 2 * NS_PER_MS,
	/* What a hot port that drops can take at once. */
	HEAT_DEPTH_FRAMES = 16,
};

unsigned int random_below(struct nic *n, unsigned int limit)
{
	n->random = n->random * 6364136223846793005 + 1442695040888963407;
	return (n->random >> 33) % limit;
}

static int64_t knob_ns(const struct nic *n, enum knob k)
{
	return (int64_t)n->knob[k] * NS_PER_MS;
}

/* ---- The log ---- */

static void log_spell(struct nic *n)
{
	static const struct {
		const char *name;
		enum count count;
	} logged[] = {
		{ "frames", COUNT_SENT },
		{ "loss", COUNT_LOSS },
		{ "crc", COUNT_CRC },
		{ "corrupt", COUNT_CORRUPT },
		{ "duplicate", COUNT_DUPLICATE },
		{ "unsent", COUNT_UNSENT },
		{ "heat", COUNT_HEAT },
		{ "hop", COUNT_HOP },
	};
	struct spell *s = &n->faults.spell;
	uint64_t frames = n->count[COUNT_SENT] - s->before[COUNT_SENT];
	int64_t ns = n->faults.last_sent - s->start;

	if (!n->faults.log || !s->bytes)
		return;
	fprintf(n->faults.log,
		"{\"start_ns\":%" PRId64 ",\"ns\":%" PRId64
		",\"bytes\":%" PRIu64 ",\"pps\":%.1f",
		s->start, ns, s->bytes, ns ? (frames - 1) * 1e9 / ns : 0);
	for (size_t i = 0; i < sizeof(logged) / sizeof(*logged); i++)
		fprintf(n->faults.log, ",\"%s\":%" PRIu64, logged[i].name,
			n->count[logged[i].count] - s->before[logged[i].count]);
	fputs("}\n", n->faults.log);
	s->bytes = 0;
}

static void log_frame(struct nic *n, size_t len, int64_t gap, int64_t start)
{
	struct spell *s = &n->faults.spell;

	if (gap >= knob_ns(n, KNOB_REST_MS))
		log_spell(n);
	if (!s->bytes) {
		s->start = start;
		memcpy(s->before, n->count, sizeof(s->before));
	}
	s->bytes += len + FCS_BYTES;
}

const char *faults_open_log(struct nic *n, const char *path)
{
	log_spell(n);
	if (n->faults.log && fclose(n->faults.log))
		return "cannot finish the previous file";
	n->faults.log = NULL;
	if (!strcmp(path, "none"))
		return NULL;
	n->faults.log = fopen(path, "w");
	return n->faults.log ? NULL : "cannot create the file";
}

/* ---- Conditions ---- */

static bool in_window(const struct nic *n, int64_t start)
{
	int64_t since = start - n->faults.epoch - knob_ns(n, KNOB_OFFSET_MS);

	if (since < 0)
		return false;
	if (n->knob[KNOB_PERIOD_MS])
		since %= knob_ns(n, KNOB_PERIOD_MS);
	return !n->knob[KNOB_WINDOW_MS] || since < knob_ns(n, KNOB_WINDOW_MS);
}

static bool has_run(const uint8_t *p, const uint8_t *end, uint8_t byte,
		    size_t wanted)
{
	size_t run = 0;

	for (; p < end && run < wanted; p++)
		run = *p == byte ? run + 1 : 0;
	return run >= wanted;
}

/* The flow is that of the only-flow'th frame, and is spared until then. */
static bool in_flow(struct nic *n, const struct frame_info *info)
{
	struct faults *f = &n->faults;

	if (!info->ip_version)
		return false;
	if (++f->ip_frames == n->knob[KNOB_ONLY_FLOW])
		memcpy(f->flow, info->tuple, sizeof(f->flow));
	return f->ip_frames >= n->knob[KNOB_ONLY_FLOW] &&
	       !memcmp(f->flow, info->tuple, sizeof(f->flow));
}

static bool contents_match(struct nic *n, const uint8_t *frame, size_t len)
{
	const uint32_t *knob = n->knob;
	struct frame_info info;
	const uint8_t *payload, *ports;

	if (!(knob[KNOB_ONLY_FLOW] | knob[KNOB_ONLY_PORT] |
	      knob[KNOB_ONLY_ZEROS] | knob[KNOB_ONLY_ONES]))
		return true;
	info = frame_inspect(frame, len);
	payload = frame + info.payload;
	ports = info.tuple + info.address_bytes;
	return (!knob[KNOB_ONLY_FLOW] || in_flow(n, &info)) &&
	       (!knob[KNOB_ONLY_PORT] || get16(ports) == knob[KNOB_ONLY_PORT] ||
		get16(ports + 2) == knob[KNOB_ONLY_PORT]) &&
	       has_run(payload, frame + len, 0, knob[KNOB_ONLY_ZEROS]) &&
	       has_run(payload, frame + len, 0xff, knob[KNOB_ONLY_ONES]);
}

static bool is_exposed(struct nic *n, const uint8_t *frame, size_t len,
		       int64_t start)
{
	uint64_t tx = n->knob[KNOB_ONLY_TX_QUEUES];
	uint64_t rx = n->knob[KNOB_ONLY_RX_QUEUES];

	return n->peer && contents_match(n, frame, len) &&
	       in_window(n, start) && (!tx || tx >> n->tx_current & 1) &&
	       (!rx || rx >> rx_queue_for(n->peer, frame, len) & 1) &&
	       (!n->knob[KNOB_ONLY_HOT] || n->faults.hot) &&
	       (!n->knob[KNOB_ONLY_DUPLEX] ||
		start - n->peer->faults.last_sent < DUPLEX_NS);
}

bool fault_strikes(struct nic *n, enum fault fault)
{
	static const enum knob ratio[FAULTS] = {
		[FAULT_LOSS] = KNOB_LOSS_PPM,
		[FAULT_CRC] = KNOB_CRC_PPM,
		[FAULT_CORRUPT] = KNOB_CORRUPT_PPM,
		[FAULT_DUPLICATE] = KNOB_DUPLICATE_PPM,
		[FAULT_UNSENT] = KNOB_UNSENT_PPM,
		[FAULT_PCIE] = KNOB_PCIE_ERROR_PPM,
	};
	uint32_t ppm = n->knob[ratio[fault]];
	uint32_t *left = &n->faults.burst_left[fault];

	if (!ppm || n->faults.spared)
		return false;
	if (!*left && random_below(n, 1000000) < ppm)
		*left = n->knob[KNOB_BURST_FRAMES] ?: 1;
	if (!*left)
		return false;
	--*left;
	return true;
}

/* ---- Heat, the hop and the link ---- */

static void warm(struct nic *n, int64_t gap)
{
	struct faults *f = &n->faults;

	if (gap >= knob_ns(n, KNOB_COOL_MS))
		f->load_ns = 0;
	else if (gap < knob_ns(n, KNOB_REST_MS))
		f->load_ns += gap;
	f->hot = n->knob[KNOB_HEAT_MS] &&
		 f->load_ns >= knob_ns(n, KNOB_HEAT_MS);
}

/* The time that a hot port needs for a frame, or 0 if heat does not slow it. */
static int64_t hot_frame_ps(const struct nic *n, size_t len)
{
	int64_t mbps = limits_wire_mbps(n) ?: 10000;

	if (!n->faults.hot || !n->knob[KNOB_HEAT_PERCENT])
		return 0;
	return (len + FCS_BYTES + GAP_BYTES) * 8000000 * 100 /
	       (mbps * n->knob[KNOB_HEAT_PERCENT]);
}

/* A bucket of @depth frames, which drains one in @cost_ps. */
static bool overflows(int64_t *empty_ps, int64_t cost_ps, int64_t depth,
		      int64_t start)
{
	int64_t now_ps = start * PS_PER_NS;

	if (*empty_ps - now_ps > depth * cost_ps)
		return true;
	*empty_ps = later(*empty_ps, now_ps) + cost_ps;
	return false;
}

bool faults_heat_drops(struct nic *n, size_t len, int64_t start)
{
	return n->knob[KNOB_HEAT_DROPS] && hot_frame_ps(n, len) &&
	       overflows(&n->faults.heat_empty_ps, hot_frame_ps(n, len),
			 HEAT_DEPTH_FRAMES, start);
}

bool faults_hop_drops(struct nic *n, int64_t start)
{
	struct faults *f = &n->faults;

	if (!n->knob[KNOB_HOP_PPS])
		return false;
	if (start >= f->hop_until) {
		double swing = random_below(n, 2001) / 1000.0 - 1;

		f->hop_cost_ps =
			1e12 / n->knob[KNOB_HOP_PPS] /
			(1 + swing * n->knob[KNOB_HOP_WANDER_PERCENT] / 100);
		f->hop_until = start + knob_ns(n, KNOB_HOP_WANDER_MS);
	}
	return overflows(&f->hop_empty_ps, f->hop_cost_ps,
			 n->knob[KNOB_HOP_FRAMES], start);
}

/* 0 gives both ends their own speed back. */
static void link_fall(struct nic *n, unsigned int mbps)
{
	if (!n->peer || n->fallen_mbps == mbps)
		return;
	n->count[COUNT_FALL] += !!mbps;
	n->fallen_mbps = mbps;
	n->peer->fallen_mbps = mbps;
	n->other_cause |= EICR_LSC;
	n->peer->other_cause |= EICR_LSC;
}

/* What any real link has a little of, and what costs the port's own frames nothing. */
static void leave_traces(struct nic *n, int64_t start)
{
	/* A broadcast from 02:00:00:00:99:98, of LLDP's type. */
	static const uint8_t foreign[MIN_FRAME] = { 0xff, 0xff, 0xff, 0xff,
						    0xff, 0xff, 2,    0,
						    0,	  0,	0x99, 0x98,
						    0x88, 0xcc };

	if (!n->knob[KNOB_TRACE_MS] || start < n->faults.next_trace ||
	    !n->peer || n->sink)
		return;
	n->faults.next_trace = start + knob_ns(n, KNOB_TRACE_MS);
	pause_briefly(n->peer, start);
	rx_arrive(n->peer, foreign, sizeof(foreign), start);
	REG(n->peer, GPRC)++;
	REG(n->peer, MPC)++;
}

static void follow_load(struct nic *n, const uint8_t *frame, size_t len,
			int64_t gap, int64_t start)
{
	struct faults *f = &n->faults;

	if (f->epoch == NEVER)
		f->epoch = start;
	leave_traces(n, start);
	warm(n, gap);
	f->throttled = !n->knob[KNOB_HEAT_DROPS] && hot_frame_ps(n, len);
	if (f->throttled)
		n->mac_free_ps =
			later(n->mac_free_ps,
			      start * PS_PER_NS + hot_frame_ps(n, len));
	if (n->knob[KNOB_FALL_MS] &&
	    start - f->epoch >= knob_ns(n, KNOB_FALL_MS))
		link_fall(n, n->knob[KNOB_FALL_LINK]);
	f->spared = !is_exposed(n, frame, len, start);
	if (fault_strikes(n, FAULT_PCIE)) {
		n->count[COUNT_PCIE_ERROR]++;
		n->pcie_status |= PCIE_NON_FATAL;
	}
}

void faults_see(struct nic *n, const uint8_t *frame, size_t len, int64_t start)
{
	struct faults *f = &n->faults;
	int64_t gap = start - f->last_sent;

	if (f->log)
		log_frame(n, len, gap, start);
	if (f->planted)
		follow_load(n, frame, len, gap, start);
	f->last_sent = start;
}

void faults_set(struct nic *n, enum knob k, uint32_t value)
{
	struct faults *f = &n->faults;

	n->knob[k] = value;
	/* Multiplied, so that neighbouring seeds share no draws. */
	if (k == KNOB_SEED)
		n->random = value * 0x9e3779b97f4a7c15 + n->index;
	if (k == KNOB_PCIE_STATUS || k == KNOB_PCIE_ERROR_PPM)
		n->pcie_status = n->knob[KNOB_PCIE_STATUS];
	if (k == KNOB_FALL_MS)
		link_fall(n, 0);

	memset(f->burst_left, 0, sizeof(f->burst_left));
	f->epoch = NEVER;
	f->load_ns = 0;
	f->ip_frames = 0;
	f->previous_len = 0;
	f->hop_until = 0;
	f->hot = false;
	f->throttled = false;
	f->spared = false;
	f->planted = false;
	for (k = FIRST_NUMBERED_KNOB; k < KNOBS; k++)
		f->planted |= n->knob[k] != knob_specs[k].usual;
}
