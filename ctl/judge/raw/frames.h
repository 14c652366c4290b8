/* SPDX-License-Identifier: GPL-2.0 */
/* What the judges of raw frames share. */
#ifndef WR_JUDGE_FRAMES_H
#define WR_JUDGE_FRAMES_H

#include "judge/account.h"
#include "judge/judge.h"

/* Five times what two sound clocks may differ by. */
#define GROWTH_PERCENT 0.1

/* One direction of a run. Its frames pass the sender, the path and the receiver. */
struct frame_path {
	struct account account;
	const struct raw_port *port;
	const struct study_log *log; /* the other trials; blank for a lone run */
	/*
	 * What the sender fell short by. Limits in series do not add up, so a
	 * bottleneck further on takes this over.
	 */
	double gap;
};

static inline double take_gap(struct frame_path *p)
{
	double gap = p->gap;

	p->gap = 0;
	return gap;
}

/* 1 for equal values, and less the further apart they are. */
static inline double likeness(double a, double b)
{
	return a < b ? a / b : b / a;
}

/* Its part in another trial, or a blank. */
static inline const struct raw_port *same_sender(const struct run *trial,
						 const struct raw_port *like)
{
	for_each(port, trial->ports)
		if (port->direction == like->direction)
			return port;
	return BLANK(raw_port);
}

/* sender.c */
void claim_sender(struct frame_path *p);
/* Whether other work on its CPU explains most of the gap. */
bool sender_was_starved(const struct frame_path *p);
bool is_short(const struct raw_port *port);
/* It met a full queue with CPU to spare, and our own far port did not pause it. */
bool is_held(const struct raw_port *port);
/* The same, and nothing else slowed it, so its rate is the hardware's. */
bool is_held_only(const struct raw_port *port);
/* What else the port sent meanwhile. Zero if that is unknown. */
double other_pps(const struct raw_port *port);
double other_percent(const struct raw_port *port);

/* hardware.c: for a sender that is held, and a receiver whose CPU is not full. */
void claim_hardware(struct frame_path *p, double cost);
void claim_receiving_hardware(struct frame_path *p, double cost);

/* receive.c. @loss and @delay are what lost frames, and late ones, cost. */
void claim_arrivals(struct frame_path *p, double loss, double delay);
void advise_xdp(struct verdict *v, const struct rx *rx);
bool receiver_fell_behind(const struct raw_port *port);
bool far_port_paused_it(const struct raw_port *port);
struct verdict *blame_receiver(struct frame_path *p, double cost);

/* path.c */
void claim_silent_loss(struct frame_path *p, double cost);
void claim_slower_hop(struct frame_path *p, double cost);
/* Frames went on arriving after the last had left. */
bool queue_drained(const struct raw_port *port);

#endif
