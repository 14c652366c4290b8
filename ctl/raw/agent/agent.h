/* SPDX-License-Identifier: GPL-2.0 */
/* The requests that make up one host's share of a raw run. */
#ifndef WR_RAW_AGENT_H
#define WR_RAW_AGENT_H

#include "agent/session.h"
#include "raw/frames/frames.h"
#include "sys/load.h"

enum {
	RAW_LISTEN, /* keeps a port promiscuous, or in XDP, until the close */
	RAW_SENDER, /* plans a sender, and says how many workers it has */
	RAW_ATTACH, /* adds the receivers, and the XDP programs that the run needs */
	RAW_ARM, /* hands the plans to the module; the receivers now count */
	RAW_LEARN, /* sends the learning frames */
	RAW_MARK, /* notes the counters that the run starts from */
	RAW_START,
	RAW_STOP,
	RAW_POLL, /* reports the counts so far, or with "final" everything */
	RAW_RESET, /* forgets the run and its ports, so that another can be planned */
	RAW_CLOSE, /* also detaches the programs */
	RAW_OPS
};

extern const struct op raw_ops[RAW_OPS + 1];

/* Readable when this host's run has changed its state. */
int raw_events_fd(void);
bool raw_has_senders(void);

/* workers.c: chooses a CPU and a queue for each worker. */
struct demand {
	const struct port *port;
	const struct list *cpus, *queues; /* as the user gave them */
	/* The ports that share the host, and which of them this is. */
	unsigned int ports, index;
	double cpus_needed;
	double max_workers; /* unless the user says otherwise */
	bool unpaced; /* it will use all of each CPU that it gets */
	bool single; /* one worker, unless the user says otherwise */
};

int place_workers(const struct demand *demand, struct cpu_use *cpu_use,
		  struct module_sender *sender);

/* sender.c: plans one sender on a port of this host. Planning sends no test frame. */
struct sender {
	struct port port;
	struct module_sender config;
	struct sender_request request;
	struct traffic traffic; /* as it was asked for */
	struct capture capture; /* if it is the first of the run to read that */
	const struct sender *previous; /* in the run, or NULL */
	u64 outages_told; /* for snapshot_carrier() */
};

/* Plans for @sender->port. Call sender_free() also on failure. */
int sender_plan(struct sender *sender, const struct sender_request *request,
		struct cpu_use *cpu_use, struct module *module,
		struct sender_reply *reply);
void sender_free(struct sender *sender);
int sender_attach(const struct sender *sender);
/* Hands the plan to the module, and explains a refusal. */
int sender_add(struct sender *sender, struct module *module);

/* arrivals.c: adds up a receiver's tracks, each one stream on one queue and CPU. */
struct track_counts {
	u64 frames, bytes, duplicates, reordered, late, unchecked;
	u64 first_ns, last_ns;
};

struct arrival {
	u32 stream, queue, cpu;
	u64 longest_step;
	double growth;
	struct track_counts counts;
	s64 lowest, highest;
	s64 shift; /* from its own laps to the stream's, once that is summed */
	bool ambiguous; /* of a sum: its numbers do not show what was lost */
	u32 forgotten; /* silences that left its history before they were read */
	struct wr_history *history;
	struct wr_hist
		*latency; /* of the latest interval; NULL without samples */
};

struct arrivals {
	size_t n;
	struct arrival *track;
	u64 end_ns; /* of the receiver, or now */
};

/*
 * How fast the delay was still growing at the end, as a share of the time that
 * passed. So it is also the share by which the path fell behind. NAN if unknown.
 */
double trend_growth(const struct wr_trend *trend);

void arrivals_add(struct arrivals *a, const struct wr_track *track);
void arrivals_free(struct arrivals *a);

/*
 * Fills @rx for the @ids streams from @first on. Its loss is what is missing
 * between the lowest and highest numbers seen; a sender's count knows better.
 */
void arrivals_report(struct arrivals *a, u32 first, u32 ids, struct rx *rx);

/*
 * That also sorts the tracks. Then this sums those of the stream that begins at
 * @i, and returns where the next begins.
 */
size_t arrivals_sum(struct arrivals *a, size_t i, struct arrival *stream);
/* What is missing between such a sum's lowest and highest numbers. */
double arrivals_lost(const struct arrival *stream);

/* Adds the latency of the @group's tracks to @sum. */
void arrivals_latency(const struct arrivals *a, const struct id_group *group,
		      struct wr_hist *sum);

/* snapshot.c: what an agent can tell of loss and outages while a run goes on. */

/* Times are the agent's now_ns(). */
struct poll_state {
	u64 now_ns; /* before the tracks were read */
	u64 told_ns; /* the outages that had ended by then have been reported */
	u64 margin_ns; /* a frame may be overtaken by this much; 0 after the end */
	/* How many silences have been reported, of each track that has any. */
	size_t nr_told;
	struct told {
		u32 stream, queue, silences;
		u64 first_ns;
	} *told; /* for the owner to free */
};

/* Moves on to @now_ns. With @ended, no more frames will be counted. */
void poll_state_advance(struct poll_state *v, struct arrivals *a, u64 now_ns,
			bool ended);

/* These two take the @group's streams from tracks that have been reported. */
void snapshot_gaps(struct arrivals *a, const struct id_group *group,
		   const struct poll_state *v, struct gap_array *gaps);
void snapshot_streams(struct arrivals *a, const struct id_group *group,
		      const struct poll_state *v,
		      struct stream_snapshot_array *streams);

/* Adds the losses after the first @told, and moves that past those that have ended. */
void snapshot_carrier(const struct carrier_log *log, u64 *told, u64 now_ns,
		      struct gap_array *gaps);

/* What a receiver needs to have a hardware queue of its own. */
struct direct_receiver {
	enum wirerate_steering steering;
	u32 cpu;
	struct module_sender
		*shadow; /* for each group; with no workers if it has none */
	u64 elsewhere; /* the frames that came through the driver, in the tracks so far */
};

/* receiver.c: a receiver on a port of this host. */
struct receiver {
	struct port port;
	struct receiver_request plan;
	int socket; /* keeps the port promiscuous, for as long as it is open */
	u32 turns; /* in which it has announced itself */

	bool xdp;
	char xdp_note[256]; /* why not, or what it cannot see */
	struct direct_receiver direct;

	struct receiver_state state;
	struct arrivals arrivals;
	u64 other_before;
	struct group_latency {
		struct wr_hist run, interval;
	} *latency; /* one for each group */

	/* For the timeline. */
	struct poll_state view;
	u64 outages_told;
};

/* Adds the frames of its shadows, if it has any, to the run's @frames and @bytes. */
int direct_plan(struct receiver *r, struct cpu_use *cpu_use, size_t *frames,
		size_t *bytes);
int receiver_attach(struct receiver *r);
int receiver_add(struct receiver *r, struct module *module);
/* Sends a frame from each address, and joins each group, so that a switch knows where they are. */
int receiver_announce(struct receiver *r, bool again);
/* With @turned, the tracks have just ended an interval of latency. */
void receiver_report(struct receiver *r, struct receiver_counts *counts,
		     bool turned);
/* Adds the timeline's part to that, of tracks that were read after @now_ns. */
void receiver_snapshot(struct receiver *r, struct receiver_counts *counts,
		       u64 now_ns, bool interval, bool ended);
void receiver_free(struct receiver *r);
/* Makes @port promiscuous until @fd is closed, which is set even on failure. */
int receiver_accept_all(const struct port *port, int *fd);

/* watch.c: what this agent's ports and CPUs did during a run. */
struct watch {
	struct port_watch {
		struct counters counters;
		struct counters sending; /* their gain until @sent_ns */
		struct qdiscs qdiscs;
		double interrupts;
	} port[AGENT_PORTS_MAX];
	struct load_reading load;
	u64 since_ns, sent_ns;
};

void watch_begin(struct watch *w);
/* The first call counts. Other traffic after it did not hinder the senders. */
void watch_sending_ended(struct watch *w);
/* Sets the nics, but only the counters of those that receive. */
void watch_receivers(const struct watch *w, struct poll_reply *reply);
/* Sets the nics and the CPUs' times, if the watch has begun. */
void watch_report(const struct watch *w, struct poll_reply *reply);

#endif
