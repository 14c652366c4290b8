/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel module, behind plain structs. include/wirerate.yaml has more. */
#ifndef WR_MODULE_H
#define WR_MODULE_H

#include <linux/wirerate.h>
#include <wirerate/reference.h>
#include <wirerate/track.h>

#include "base/error.h"
#include "sys/netlink.h"

/* Frames without their FCS, one after another. */
struct frameset {
	struct set_frame {
		u32 offset, len;
		u64 gap_ns;
	} *frames;
	u8 *bytes;
	size_t nr_frames, nr_bytes;
	size_t max_frames, max_bytes;
	size_t others_frames, others_bytes; /* in the run's earlier sets */
	bool lent; /* another frameset owns the frames, and gives them to the module */
};

struct frame_field {
	u32 offset, width, checksums, draw;
	u64 first, step, steps;
	bool random;
};

/* What the module writes into each template. */
struct layout {
	bool stamped, pktgen;
	u32 stream_offset, seq_offset, time_offset;
	unsigned int nr_checksums, nr_fields;
	struct {
		u32 offset;
		bool nonzero;
	} checksum[WIRERATE_MAX_CHECKSUMS];
	struct frame_field field[WIRERATE_MAX_FIELDS];
};

struct place {
	u32 cpu, queue;
};

/* A zero leaves the choice to the module. */
struct module_sender {
	int ifindex;
	u32 engine, timing, burst, flow_length, slots, stream, delay_ns;
	u64 count, millipps, bps, final_rate, seed, catch_up_ns;
	bool shadow; /* it sends nothing, and tells the port's receiver what to expect */
	struct frameset frameset;
	struct layout layout;
	unsigned int nr_workers;
	struct place worker[WIRERATE_MAX_STREAMS];
};

struct module_receiver {
	int ifindex;
	u32 tracks, steering, cpu;
	u64 first_mac, last_mac; /* 0 to count stamped frames only */
	const struct wr_reference *reference;
};

struct run_state {
	u32 id, state, end, pid;
	u64 elapsed_ns;
};

/* A port's latest times with no carrier, the oldest first. */
struct carrier_log {
	unsigned int n;
	struct carrier_loss {
		u64 from_ns, to_ns; /* the second is 0 while it lasts */
		u64 unsent, number;
	} loss[WIRERATE_MAX_OUTAGES];
};

struct worker_state;

/* It may move from @state. A sender's first worker has the port's @carrier. */
typedef void worker_fn(struct worker_state *state,
		       const struct carrier_log *carrier, void *arg);

struct receiver_state {
	char ifname[IFNAMSIZ];
	u32 run, index, end, queue;
	bool tap;
	u64 other, untracked, corrupt, busy_ns, matched;
	struct wr_change change[WR_ITEMS];
	struct carrier_log carrier;
};

struct module {
	struct nl *nl, *events;
	struct genl_family family;
	u32 run; /* ours, or 0 */
};

/* modprobe.c: loads the installed module, or says why that cannot be done. */
int modprobe(void);

/* With @to_run, checks for privilege, loads the module and follows events. */
int module_open(struct module *m, bool to_run);
void module_close(struct module *m);
/* Readable after a change of state, until module_events_clear(). */
int module_events_fd(const struct module *m);
void module_events_clear(struct module *m);

int module_run_new(struct module *m, u64 time_ns, size_t frames, size_t bytes,
		   bool keep_going);
int module_sender_add(struct module *m, const struct module_sender *sender);
int module_receiver_add(struct module *m, const struct module_receiver *rx);
/* Any thread may turn this process's frames for @mac to @new_mac. It fails in silence. */
void module_redirect(int ifindex, u64 mac, u64 new_mac);
int module_run_start(struct module *m);
int module_run_stop(struct module *m, u32 run, enum wirerate_part part);

/* Each calls @fn for the parts of @run, or with 0 of every run. */
int module_runs(struct module *m, u32 run,
		void (*fn)(const struct run_state *, void *), void *arg);
int module_workers(struct module *m, u32 run, worker_fn *fn, void *arg);
int module_receivers(struct module *m, u32 run,
		     void (*fn)(const struct receiver_state *, void *),
		     void *arg);
int module_tracks(struct module *m, u32 run, bool histograms, bool history,
		  void (*fn)(u32 receiver, const struct wr_track *, void *),
		  void *arg);

/* Sends the request in hand. An error is the module's errno, with its words. */
int module_talk(struct module *m, nl_reply_fn *fn, void *arg);

#endif
