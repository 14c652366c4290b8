/* SPDX-License-Identifier: GPL-2.0 */
/* Small round trips, on the idle path and then beside a load of any kind. */
#ifndef WR_PROBE_PROBE_H
#define WR_PROBE_PROBE_H

#include <wirerate/hist.h>

#include "agent/link.h"

/* packet.c: STAMP's unauthenticated test packets (RFC 8762). Times are ns on the wall clock. */

/* Of a probe, and of its answer. */
#define PROBE_LEN 44
#define STAMP_PORT 862

/* All fields are big-endian, and times are in NTP's format. */
struct packet {
	struct packet_head {
		u32 number; /* each end counts its own */
		u64 sent;
		u16 error;
		u16 session; /* RFC 8972; a device on the way may change the ports, but not this */
	} __attribute__((packed)) head;
	/* The rest is zero in a probe. */
	u64 received;
	struct packet_head echo;
	u8 ttl, zero[3];
} __attribute__((packed));

struct packet packet_probe(u32 number, u64 sent_ns, u16 session);
/* @number is the reflector's own count, and @ttl that with which @probe came. */
struct packet packet_answer(const struct packet *probe, u32 number,
			    u64 received_ns, u64 sent_ns, u8 ttl);
s64 packet_age_ns(const struct packet *p, u64 now_ns);

/* Of an answer: whether it echoes the probe that left at @sent_ns, and T3 - T2. */
bool packet_echoes(const struct packet *answer, u64 sent_ns);
s64 packet_held_ns(const struct packet *answer);

/*
 * channel.c: one end's socket for probes, and the thread that serves it. Beside TCP that is
 * a UDP socket. Beside raw frames it is a packet socket, since a stack on the
 * port would take the receiver's hook, and so change what is being measured.
 */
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

/* reflector.c: the far end. An agent has room for one, which ends with its session. */
enum {
	PROBE_FRAMES, /* starts one on a bare port */
	PROBE_REPORT,
	PROBE_CLOSE,
	PROBE_OPS
};

extern const struct op probe_ops[PROBE_OPS + 1];

/* Takes over @channel, in place of any that it had. */
int reflector_start(const struct channel *channel);
void reflector_stop(void);

/* prober.c: the near end, for any number of loads on one path. */
struct prober;

struct probe_path {
	struct host *host; /* that reflects */
	bool same_host;
	double link_bps; /* NAN if unknown */
};

/* Takes over @channel and the reflector. It sends nothing yet. */
int prober_open(const struct channel *channel, const struct probe_path *path,
		struct prober **prober);
/* Accepts NULL, and keeps the recorded message. */
void prober_close(struct prober *prober);

/* Measures @load, with probes beside it unless @prober is NULL. */
int measure_probed(struct measurement *load, struct prober *prober,
		   struct run *run, const struct observer *observer);

#endif
