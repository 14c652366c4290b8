/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Signs are the facts of a run: each is true, false or unknown, or an amount. They name no limit,
 * and model/records/signs.h lists them. Rules turn them into an account. Words make the verdict's
 * evidence and advice from them, and decide nothing.
 */
#ifndef WR_DIAGNOSIS_H
#define WR_DIAGNOSIS_H

#include "base/wire.h"
#include "judge/account.h"
#include "judge/judge.h"

extern struct thresholds {
#define THRESHOLD(name, ...) double name;
#include "judge/diagnosis/thresholds.h"
#undef THRESHOLD
} th;

/* One direction of the traffic. What it does not have is a blank. */
struct subject {
	struct signs signs;
	double ceiling_bps, percent; /* of that, which arrived */
	double cost, margin; /* as in an account */
	enum limit full; /* if nothing is missing, what the ceiling is */
	struct place {
		const char *dev, *host;
		const struct counters *counters;
		double mtu_room; /* by which its MTU could rise */
	} from, to;

	const struct raw_port *port; /* NULL for TCP */
	const struct study_log *log; /* the other trials */
	double offered_bps; /* to its receiver, by all ports */

	const struct tcp_result *tcp;
	const struct load *load; /* of this host for sockets; else NULL */
	const struct tcp_side *sender, *receiver;
	const struct socket_stats *out, *in; /* their sockets */
	const struct flood *raw; /* the same direction, if compare tried it */
	const struct core_load *core; /* that was full */
	bool acks_wait; /* the queue is at the receiver's port */
	double bps, flows;
	const char *label;
};

#define UNSURE ((struct maybe){})
#define NO maybe(false)

static inline struct maybe both(struct maybe a, struct maybe b)
{
	return (struct maybe){ a.yes && b.yes, a.no || b.no };
}

static inline struct maybe opposite(struct maybe a)
{
	return (struct maybe){ a.no, a.yes };
}

/* For what a run can rule out, and never prove. */
static inline struct maybe perhaps(bool possible)
{
	return (struct maybe){ .no = !possible };
}

/* False below @low, true from @high, and otherwise unknown. */
static inline struct maybe reaches(double figure, double low, double high)
{
	return (struct maybe){ figure >= high, figure < low };
}

/* 1 for equal values, and less the further apart they are. */
static inline double likeness(double a, double b)
{
	return a < b ? a / b : b / a;
}

/* A port's part in another trial, or a blank. */
#define same_sender(trial, like) run_port(trial, (like)->direction)

/* arrivals.c: the lost frames, by what became of them. */
struct losses {
	double misdirected, corrupt, damaged, dropped, filtered, in_outages,
		silent;
} sort_losses(const struct rx *rx, double unsent);
bool queue_drained(const struct raw_port *port);
bool delay_grew(const struct raw_port *port);
double lost_share(const struct raw_port *port);
double late_share(const struct raw_port *port);

/* sender.c */
bool is_short(const struct raw_port *port);
bool filled_the_line(const struct raw_port *port);
double sent_percent(const struct raw_port *port);
/* What else the port sent meanwhile. Zero if that is unknown. */
double other_pps(const struct raw_port *port);
double other_percent(const struct raw_port *port);
/* The least idle and blocked of all workers, and the most of their other shares. */
struct raw_worker busiest_worker(const struct raw_port *port);
void find_sender_signs(struct subject *s, double gap);

/* port.c: all that one direction of one run shows. */
struct subject subject_of_port(const struct raw_port *port);
bool rx_ring_is_outrun(const struct subject *s);
double converging_percent(const struct raw_port *port);
/* ceiling.c and loss.c: what the other trials add to that. */
void find_ceiling_signs(struct subject *s);
void find_loss_signs(struct subject *s);

/* hosts.c and flow.c: TCP. */
double dry_percent(const struct subject *w);
bool has_backlog(const struct subject *w);
bool runs_on(const struct tcp_side *end, const struct core_load *core);
double interrupt_percent(const struct core_load *core);
const struct tcp_thread *most_waiting(const struct tcp_side *end);
/* Returns whether a host takes all the blame. */
bool find_host_signs(struct subject *w);
double foreign_percent(const struct subject *w, const struct tcp_side *end);
bool is_exchange(const struct subject *w);
bool queue_is_here(const struct subject *w);
void find_flow_signs(struct subject *w);

/* What a rule has to say of @limit. It is @sure if it claims, and not if it only suspects. */
struct saying {
	const struct subject *subject;
	const char *topic;
	enum limit limit;
	bool sure;
};

/* sentences.c: adds those of the topic to @v. */
void say(struct verdict *v, const struct saying *y);
/* terms.c: the text of a term, in @room; or NULL if it is unknown or does not hold. */
const char *term_text(const struct saying *y, const char *name,
		      char room[TEXTF_MAX]);

/* rules.c, whose table docs/verdicts.md repeats. */
enum traffic_kind {
	OF_RAW = 1,
	OF_TCP = 2,
	OF_BOTH = 3
};

/*
 * A rule claims its cost if its signs hold, suspects if one is unknown, and is silent
 * if one fails.
 */
struct rule {
	enum limit limit;
	enum traffic_kind traffic;
	size_t cost; /* these offsets are in struct signs */
	struct need {
		size_t sign;
		bool holds;
	} needs[4]; /* ends in one with no sign */
	enum experiment experiment; /* that would tell it apart */
	const char *words; /* the topic of its sentences */
};

/* It ends in one with no words. Tests change it, to show that each rule matters. */
extern struct rule rules[];

/* Sets @v from the signs of @s. */
void diagnose(struct verdict *v, const struct subject *s, enum asker asker);

#endif
