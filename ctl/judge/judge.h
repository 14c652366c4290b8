/* SPDX-License-Identifier: GPL-2.0 */
/* Structs in, verdicts out. Judging reads a result and nothing else. */
#ifndef WR_JUDGE_JUDGE_H
#define WR_JUDGE_JUDGE_H

#include "base/error.h"
#include "model/verdict.h"

/* diagnosis/raw.c: judges each of the ports of a raw run by itself, and then the whole. */
void judge_raw(struct run *run, enum asker asker);
/* Sets @v for the worse port of a @trial, in the light of all that are in @log. */
void judge_trial(struct verdict *v, const struct run *trial,
		 const struct study_log *log, enum asker asker);

/* facts/arrivals.c and diagnosis/signs/: facts that studies and marks need too. */
/* Without duplicates and corrupt frames, and no faster than they came. */
double arrived_pps(const struct raw_port *port);
/* The share of the line that arrived, in the slower way; NAN if a loss is unknown. */
double arrived_percent(const struct run *run);
bool arrived_late(const struct raw_port *port);
/* Our frames that reached the adapter and are known to have been lost in its host. */
double host_drops(const struct rx *rx);
double filter_drops(const struct rx *rx);
/* If not, that is only a lower bound, and the host may have lost any of the rest. */
bool host_drops_are_exact(const struct rx *rx);
/* Whether frames were lost, and the receiving host dropped half or more. */
bool host_dropped_most(const struct rx *rx);

/* The port that got about as many of our frames as this one missed; or a blank. */
const struct stray *misdirected(const struct rx *rx);
/* The lost frames of which the receiver's counters know nothing. */
double silent_losses(const struct rx *rx);
/* Whether those may have yet to count some of the run. */
bool rx_counters_lag(const struct rx *rx, bool adapter);

/* The bursts in which those were lost, at the least. */
double loss_events(const struct raw_port *port);
/* A size, far from @port's or @near it, that would tell; or NAN. */
double experiment_size(const struct raw_port *port, bool near);
/* The longest frame that has arrived this way, and the shortest of which none did; or NAN. */
struct path_sizes {
	double fits, vanishes;
} path_sizes(const struct study_log *log, enum way way);

/* diagnosis/tcp.c: judges a run's TCP test, and each point of a sweep. */
void judge_tcp(struct run *run);
/* Judges one test, given the @raw frames in its direction or a blank. */
void judge_test(struct verdict *v, const struct tcp_result *tcp,
		const struct flood *raw, enum asker asker);
/* Judges each connection, and sets @whole by the busiest. */
void judge_sockets(struct connections *all, struct verdict *whole);

/* facts/probe.c: what the load of @run added to its probes' round trips, and where. */
void judge_probe(struct run *run);

/* compare.c and validate.c: judge each part of a study, and set its verdict. */
void judge_compare(struct comparison *c, struct run *whole);
void judge_validate(struct validation *v, struct verdict *whole);
/* The sender alone at the size and in the way of @row, if the link held it back. */
const struct search_row *hardware_ceiling(const struct validation *all,
					  const struct search_row *row);

/* facts/summary.c: these add the rows of a judged result. */
void summary_of_tcp(struct summary_row_array *rows, const struct run *run);
void summary_of_comparison(struct summary_row_array *rows,
			   const struct comparison *c);
#define RAW_FRAMES "raw frames"
struct fmt tcp_name(const struct tcp_result *tcp); /* TCP, 8 flows */

/* facts/findings.c: corrects the readings of an inspected port, and sets its findings. */
void judge_port(struct inspected_port *port);
/* Adds the bus errors that are new in @after, a later inspection of it. */
void judge_new_errors(struct inspected_port *port,
		      const struct inspected_port *after);

/* facts/limits.c: the ceilings of an adapter that is only described. */
struct card {
	double link_bps;
	u64 ports;
	u64 size; /* of a raw frame */
	u64 mtu; /* for TCP, as is the rest */
	bool ipv6, vlan, no_timestamps;
};

/* @bus may be unknown. */
void judge_limits(struct limits *limits, const struct card *card,
		  const struct bus *bus);
/* Whether the ports of a study, of which @port is one, are on one PCI device. */
bool on_one_card(const struct study_log *log, const struct raw_port *port);
/* The frames a second that the buses of a study's ports allow each way of @trial. */
void bus_ceiling(struct estimate *pps, const struct study_log *log,
		 const struct run *trial, double size);

/*
 * ends.c: whether raw runs did what was asked, which decides the exit status.
 *
 * Warns of each figure that needs it. Returns @err, which the run gave, or else
 * fails if a port ended early or the adapter belies the count.
 */
int outcome_of_ends(struct run *run, int err);
/* With no receiver, the frames that the driver was done with and the adapter never counted. */
double frames_not_sent(const struct raw_port *port);
/* Fails if no frame arrived intact. */
int outcome_of_arrivals(const struct run *run);
/* The same, or if a stream missed its rate. */
int outcome_of_run(const struct run *run);
/* Whether a goodput keeps the rate that the test asked for, if it did. */
bool tcp_kept_rate(const struct tcp_result *tcp, double bps);
/* Fails if a judged TCP test missed that, or fell short because its own process was stopped. */
int outcome_of_tcp(const struct run *run);

#define FLOORS_MAX 16

/* Rates that must be met. One with no size is for every size that has none of its own. */
struct floors {
	unsigned int n;
	struct floor {
		u64 size;
		struct rate rate;
	} at[FLOORS_MAX];
};

struct marks {
	double max_loss; /* in percent */
	struct floors min_throughput, min_duplex;
	u64 max_latency_ns, max_jitter_ns;
	double ber; /* 0 if none was given */
	bool frame_bits; /* rates in bits leave out the preambles and gaps */
	unsigned int fail_on; /* a bit for each of finding_ids */
	const char *stream; /* NULL for each port as a whole */
};

#define NO_MARKS { NAN }

bool marks_are_set(const struct marks *marks);
/*
 * marks/outcome.c: sets the outcome of any judged result, and returns what the command is
 * to: @err, which the run gave, or else a fault or a missed mark. The first of the @n
 * marks are the whole run's.
 */
int judge_outcome(struct result *result, const struct marks *marks, size_t n,
		  int err);

/* marks/errors.c. With no error, the error test checks this many bits over its goal. */
#define CLEAN_ERRORS 3
/* Sets the figures of the error test from all the trials, once it has a goal. */
void judge_errors(struct validation *v);
void count_errors(struct error_count *count, const struct validation *v,
		  enum way way);
double errors_at_most(double errors);
/* The rate of a trial's slower sender. */
double offered_pps(const struct run *trial);
bool sender_stalled(const struct run *trial, double pps);
/* Whether @trial has the direction and the size of @row. */
bool is_trial_of(const struct validation *v, const struct search_row *row,
		 const struct run *trial);
/* The search whose throughput is no lower than that, so that loss in @trial is error; or NULL. */
const struct search_row *row_claiming(const struct validation *v,
				      const struct run *trial);
/* Whether @row's trials, at any rate, surely lost more than the error test's goal allows. */
bool loses_above_goal(const struct validation *v, const struct search_row *row);
/* Frames lost beyond --max-loss, with no bad CRC, that no counter of the host explains. */
double excess_losses(const struct validation *v, const struct raw_port *port);
/* The errors and the bound, or NULL if there is none. The caller frees it. */
char *errors_in_words(const struct validation *v);

#endif
