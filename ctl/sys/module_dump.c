// SPDX-License-Identifier: GPL-2.0
/* Reading the module's state. */
#include <linux/genetlink.h>

#include "model/model.h"
#include "sys/module.h"

/* The member of a struct that takes an attribute, indexed by its type. */
struct member {
	size_t offset, size;
};

#define MEMBER(type, name) \
	{ offsetof(struct type, name), sizeof(((struct type *)0)->name) }

struct track_state {
	u32 receiver, first_bucket;
	u64 checked;
	struct wr_track track;
};

struct dump {
	union {
		void (*run)(const struct run_state *state, void *arg);
		worker_fn *worker;
		void (*receiver)(const struct receiver_state *state, void *arg);
		void (*track)(u32 receiver, const struct wr_track *track,
			      void *arg);
	};
	void *arg;
};

static const struct member run_members[] = {
	[WIRERATE_A_RUN_ID] = MEMBER(run_state, id),
	[WIRERATE_A_RUN_STATE] = MEMBER(run_state, state),
	[WIRERATE_A_RUN_END] = MEMBER(run_state, end),
	[WIRERATE_A_RUN_PID] = MEMBER(run_state, pid),
	[WIRERATE_A_RUN_ELAPSED_NS] = MEMBER(run_state, elapsed_ns),
};

static const struct member receiver_members[] = {
	[WIRERATE_A_RECEIVER_RUN] = MEMBER(receiver_state, run),
	[WIRERATE_A_RECEIVER_INDEX] = MEMBER(receiver_state, index),
	[WIRERATE_A_RECEIVER_IFNAME] = MEMBER(receiver_state, ifname),
	[WIRERATE_A_RECEIVER_TAP] = MEMBER(receiver_state, tap),
	[WIRERATE_A_RECEIVER_END] = MEMBER(receiver_state, end),
	[WIRERATE_A_RECEIVER_OTHER] = MEMBER(receiver_state, other),
	[WIRERATE_A_RECEIVER_UNTRACKED] = MEMBER(receiver_state, untracked),
	[WIRERATE_A_RECEIVER_CORRUPT] = MEMBER(receiver_state, corrupt),
	[WIRERATE_A_RECEIVER_CHANGES] = MEMBER(receiver_state, change),
	[WIRERATE_A_RECEIVER_QUEUE] = MEMBER(receiver_state, queue),
	[WIRERATE_A_RECEIVER_BUSY_NS] = MEMBER(receiver_state, busy_ns),
	[WIRERATE_A_RECEIVER_MATCHED] = MEMBER(receiver_state, matched),
};

static const struct member track_members[] = {
	[WIRERATE_A_TRACK_RECEIVER] = MEMBER(track_state, receiver),
	[WIRERATE_A_TRACK_STREAM] = MEMBER(track_state, track.stream),
	[WIRERATE_A_TRACK_QUEUE] = MEMBER(track_state, track.queue),
	[WIRERATE_A_TRACK_FRAMES] = MEMBER(track_state, track.seq.frames),
	[WIRERATE_A_TRACK_BYTES] = MEMBER(track_state, track.bytes),
	[WIRERATE_A_TRACK_DUPLICATES] =
		MEMBER(track_state, track.seq.duplicates),
	[WIRERATE_A_TRACK_REORDERED] = MEMBER(track_state, track.seq.reordered),
	[WIRERATE_A_TRACK_LATE] = MEMBER(track_state, track.seq.late),
	[WIRERATE_A_TRACK_LOWEST] = MEMBER(track_state, track.seq.lowest),
	[WIRERATE_A_TRACK_HIGHEST] = MEMBER(track_state, track.seq.highest),
	[WIRERATE_A_TRACK_FIRST_NS] = MEMBER(track_state, track.first_ns),
	[WIRERATE_A_TRACK_LAST_NS] = MEMBER(track_state, track.last_ns),
	[WIRERATE_A_TRACK_LATENCY_MIN] =
		MEMBER(track_state, track.latency[1].min),
	[WIRERATE_A_TRACK_LATENCY_MAX] =
		MEMBER(track_state, track.latency[1].max),
	[WIRERATE_A_TRACK_LATENCY_SUM] =
		MEMBER(track_state, track.latency[1].sum),
	[WIRERATE_A_TRACK_FIRST_BUCKET] = MEMBER(track_state, first_bucket),
	[WIRERATE_A_TRACK_CPU] = MEMBER(track_state, track.cpu),
	[WIRERATE_A_TRACK_LONGEST_STEP] =
		MEMBER(track_state, track.seq.longest_step),
	[WIRERATE_A_TRACK_CHECKED] = MEMBER(track_state, checked),
	[WIRERATE_A_TRACK_TREND_FOLDS] = MEMBER(track_state, track.trend.folds),
	[WIRERATE_A_TRACK_FIRST_SILENCE] =
		MEMBER(track_state, track.history.nr_silences),
};

/* Nests are left to the caller, and an empty attribute is a flag. */
static void take_members(void *state, const struct member *members, size_t n,
			 const struct nlmsghdr *reply)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		size_t len = mnl_attr_get_payload_len(attr);
		u16 type = mnl_attr_get_type(attr);

		if (type < n)
			memcpy(state + members[type].offset,
			       len ? mnl_attr_get_payload(attr) : "\1",
			       MIN(len ?: 1, members[type].size));
	}
}

/* After its pad, the nest has the 64-bit members of @entry in order. */
static void take_entry(void *entry, size_t size, const struct nlattr *nest)
{
	const struct nlattr *attr;

	mnl_attr_for_each_nested(attr, nest) {
		size_t i = mnl_attr_get_type(attr) - WIRERATE_A_RUN_PAD - 1;

		if (i < size / sizeof(u64))
			((u64 *)entry)[i] = mnl_attr_get_u64(attr);
	}
}

/* Adds each nest of @type to the ring @array, which has had @n entries. */
#define take_entries(array, n, reply, type)                                 \
	take_nests(array, sizeof(*(array)), ARRAY_SIZE(array), &(n), reply, \
		   type)

static void take_nests(void *array, size_t size, size_t most, u32 *n,
		       const struct nlmsghdr *reply, u16 type)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == type)
			take_entry(array + size * ((*n)++ % most), size, attr);
}

static void begin(struct module *m, u8 command, u32 run)
{
	nl_begin_genl(m->nl, &m->family, command, NLM_F_DUMP);
	if (run)
		nl_put_u32(m->nl, WIRERATE_A_RUN_ID, run);
}

static void on_run(const struct nlmsghdr *reply, void *arg)
{
	const struct dump *dump = arg;
	struct run_state state = {};

	take_members(&state, run_members, ARRAY_SIZE(run_members), reply);
	dump->run(&state, dump->arg);
}

int module_runs(struct module *m, u32 run,
		void (*fn)(const struct run_state *, void *), void *arg)
{
	begin(m, WIRERATE_CMD_RUN_GET, run);
	return module_talk(m, on_run, &(struct dump){ .run = fn, arg });
}

static void set_field(const struct field *f, void *at,
		      const struct nlattr *attr)
{
	u64 value = mnl_attr_get_payload_len(attr) == sizeof(u64) ?
			    mnl_attr_get_u64(attr) :
			    mnl_attr_get_u32(attr);

	if (f->kind == FIELD_TEXT)
		set_text(at, mnl_attr_get_str(attr));
	else if (f->kind == FIELD_CHOICE)
		*(int *)at = (int)value;
	else if (f->kind == FIELD_EXACT)
		*(u64 *)at = value;
	else
		*(double *)at = (double)value;
}

static void on_worker(const struct nlmsghdr *reply, void *arg)
{
	const struct dump *dump = arg;
	DEFINE_LOCAL(worker_state, state);
	struct carrier_log carrier = {};
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN)
		for_each_field(f, worker_state_type())
			if (f->attribute == mnl_attr_get_type(attr))
				set_field(f, (void *)&state + f->offset, attr);
	take_entries(carrier.loss, carrier.n, reply, WIRERATE_A_STREAM_OUTAGE);
	dump->worker(&state, &carrier, dump->arg);
}

int module_workers(struct module *m, u32 run, worker_fn *fn, void *arg)
{
	begin(m, WIRERATE_CMD_STREAM_GET, run);
	return module_talk(m, on_worker, &(struct dump){ .worker = fn, arg });
}

static void on_receiver(const struct nlmsghdr *reply, void *arg)
{
	struct receiver_state state = {};
	const struct dump *dump = arg;

	take_members(&state, receiver_members, ARRAY_SIZE(receiver_members),
		     reply);
	take_entries(state.carrier.loss, state.carrier.n, reply,
		     WIRERATE_A_RECEIVER_OUTAGE);
	dump->receiver(&state, dump->arg);
}

int module_receivers(struct module *m, u32 run,
		     void (*fn)(const struct receiver_state *, void *),
		     void *arg)
{
	begin(m, WIRERATE_CMD_RECEIVER_GET, run);
	return module_talk(m, on_receiver,
			   &(struct dump){ .receiver = fn, arg });
}

static void on_track(const struct nlmsghdr *reply, void *arg)
{
	const struct dump *dump = arg;
	struct track_state state = {};
	struct wr_history *past = &state.track.history;
	struct wr_hist *hist = &state.track.latency[1];
	u32 bucket, window = 0;
	const struct nlattr *attr;

	take_members(&state, track_members, ARRAY_SIZE(track_members), reply);
	bucket = state.first_bucket;
	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		u16 type = mnl_attr_get_type(attr);

		if (type == WIRERATE_A_TRACK_TREND && window < WR_TREND_WINDOWS)
			state.track.trend.lead[window++] =
				mnl_attr_get_u32(attr);
		if (type != WIRERATE_A_TRACK_BUCKET ||
		    bucket >= WR_HIST_BUCKETS)
			continue;
		hist->bucket[bucket] = mnl_attr_get_u64(attr);
		hist->count += hist->bucket[bucket++];
	}
	take_entries(past->cut, past->nr_cuts, reply, WIRERATE_A_TRACK_CUT);
	take_entries(past->silence, past->nr_silences, reply,
		     WIRERATE_A_TRACK_SILENCE);
	state.track.unchecked = state.track.seq.frames - state.checked;
	dump->track(state.receiver, &state.track, dump->arg);
}

int module_tracks(struct module *m, u32 run, bool histograms, bool history,
		  void (*fn)(u32 receiver, const struct wr_track *, void *),
		  void *arg)
{
	begin(m, WIRERATE_CMD_TRACK_GET, run);
	if (histograms)
		nl_put(m->nl, WIRERATE_A_TRACK_HISTOGRAM, "", 0);
	if (history)
		nl_put(m->nl, WIRERATE_A_TRACK_HISTORY, "", 0);
	return module_talk(m, on_track, &(struct dump){ .track = fn, arg });
}
