/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One end's socket for probes, and the thread that serves it. Beside TCP that is
 * a UDP socket. Beside raw frames it is a packet socket, since a stack on the
 * port would take the receiver's hook, and so change what is being measured.
 */
#ifndef WR_PROBE_CHANNEL_H
#define WR_PROBE_CHANNEL_H

#include <wirerate/hist.h>

#include "base/interrupt.h"
#include "probe/packet.h"
#include "sys/address.h"
#include "sys/port.h"

#define PROBE_FRAME_MAX 128

/* The addresses of a packet, ours first. UDP leaves all but @peer to the stack. */
struct envelope {
	union address peer;
	u64 mac[2];
	struct ip ip[2];
	u16 port[2], session;
	const u64 *next_hop; /* any gateway, in place of mac[1] */
	u8 tos;
};

struct datagram {
	struct packet packet;
	struct envelope envelope;
	union {
		struct receipt;
		struct receipt receipt;
	};
};

struct channel {
	int fd;
	struct port port; /* its index is 0 when unknown */
	struct envelope to; /* for a reflector, only what tells its client */
	u8 ethernet[PROBE_FRAME_MAX]; /* the header of frames, with their tags */
	size_t ethernet_len; /* 0 until a reflector has seen a probe */
	bool framed; /* we write the headers; otherwise it is UDP */
	bool any_peer; /* UDP is heard from any host, and not only from @to's */

	/* The thread calls these, with the lock. @tick returns when it is next due. */
	u64 (*tick)(struct channel *c);
	void (*take)(struct channel *c, const struct datagram *d);

	pthread_t thread;
	pthread_mutex_t lock; /* covers the rest, and the owner's state */
	int bell; /* wakes the thread */
	bool running;

	/* How our packets waited for the port, since the last report. */
	struct wr_hist waits;
	u32 timed; /* one more than the number of the last that was */
	u64 gauge_ns;
	double ring_bytes, ring_samples;
	bool ring_known;
};

/* frames.c: make a frame of a packet, returning its length, and the reverse. */
size_t probe_wrap(const struct channel *c, const struct envelope *to,
		  const struct packet *packet, u8 frame[PROBE_FRAME_MAX]);
bool probe_unwrap(struct channel *c, const u8 *frame, size_t len,
		  struct datagram *d);

/*
 * These fill @c, which may be freed without more ado if they fail. The first
 * takes over @fd, a UDP socket, and binds it. Only the host of @peer is heard.
 */
int channel_over_udp(struct channel *c, int fd, const union address *local,
		     const union address *peer, const struct port *port);
/*
 * frames.c: @to has the session and the length of the addresses, at the least. A reflector
 * has no @tags, outer one first, and answers with those that the first probe arrives with.
 */
int channel_over_frames(struct channel *c, const struct port *port,
			const struct envelope *to, const double *tags);

/* Starts the thread. Close @c also if that fails. */
int channel_start(struct channel *c);
void channel_wake(const struct channel *c);
void channel_close(struct channel *c);

/* With the lock. A packet that cannot be sent is as good as lost on the way. */
void channel_send(struct channel *c, const struct envelope *to,
		  const struct packet *p);
void channel_report(struct channel *c, struct probe_port *queues);

#endif
