/* SPDX-License-Identifier: GPL-2.0 */
/* State and helpers shared by the parts of the model. */
#ifndef PORT_H
#define PORT_H

#include <stdio.h>

#include "nic.h"
#include "regs.h"

enum {
	QUEUES = 64,
	FILTERS = 128,
	RSS_ENTRIES = 128,
	/* For a queue to start or stop. Until then it goes on as it was. */
	SWITCH_NS = 100000,
	RING_ALIGN = 128,
	VECTORS = 64,
	FCS_BYTES = 4,
	GAP_BYTES = 20, /* preamble, start delimiter and inter-frame gap */
	MIN_FRAME = 60,
	VLAN_TAG = 4,
	MAX_SNAPLEN = 256 << 10,
	RX_FIFO_BYTES = 512 << 10,
	MAX_FRAME = 16 << 10,
	MAX_GROWTH = 64, /* of a frame that is lengthened */
	NS_PER_MS = 1000000,
	PS_PER_NS = 1000,
	PCIE_NON_FATAL = 2, /* in the device status */
};

#define NEVER INT64_MAX

/* Offload parameters left behind by a context descriptor. */
struct tx_context {
	unsigned int l3, l4, l4_len, mss, vlan, l4_type;
	bool ipv4;
};

struct rx_frame;

/* Options that the guest can change, each a word of configuration space. */
enum knob {
	KNOB_LINK,
	KNOB_BUS_MBPS,
	KNOB_BUS_FRAME_BYTES,
	KNOB_MAX_PPS,
	KNOB_PAUSE_PERCENT,
	KNOB_LOSS_PPM,
	KNOB_MBPS,
	KNOB_RX_BUS,
	KNOB_CRC_PPM,
	KNOB_CORRUPT_PPM,
	KNOB_CORRUPT_OFFSET,
	KNOB_LINK_UP_MS,
	KNOB_SILENT_MS,
	KNOB_STUCK,
	KNOB_QUIET,
	KNOB_REPORT_ALL,
	KNOB_RX_MAX_PPS,
	/* The rest have no word of their own, and are set by number. */
	KNOB_SEED,
	KNOB_CORRUPT_KIND,
	KNOB_CORRUPT_MEND,
	KNOB_DUPLICATE_PPM,
	KNOB_UNSENT_PPM,
	KNOB_PCIE_ERROR_PPM,
	KNOB_PCIE_STATUS,
	KNOB_BURST_FRAMES,
	KNOB_WINDOW_MS,
	KNOB_PERIOD_MS,
	KNOB_OFFSET_MS,
	KNOB_ONLY_ZEROS,
	KNOB_ONLY_ONES,
	KNOB_ONLY_FLOW,
	KNOB_ONLY_PORT,
	KNOB_ONLY_TX_QUEUES,
	KNOB_ONLY_RX_QUEUES,
	KNOB_ONLY_DUPLEX,
	KNOB_ONLY_HOT,
	KNOB_HEAT_MS,
	KNOB_HEAT_PERCENT,
	KNOB_HEAT_DROPS,
	KNOB_COOL_MS,
	KNOB_REST_MS,
	KNOB_HOP_PPS,
	KNOB_HOP_WANDER_PERCENT,
	KNOB_HOP_WANDER_MS,
	KNOB_HOP_FRAMES,
	KNOB_FALL_MS,
	KNOB_FALL_LINK,
	KNOB_TRACE_MS,
	KNOB_RX_REPEAT,
	KNOBS,
	FIRST_NUMBERED_KNOB = KNOB_SEED
};

/* What corrupt-ppm does to a frame. */
enum change {
	CHANGE_BYTE,
	CHANGE_BLOCKS,
	CHANGE_WORDS,
	CHANGE_MAC,
	CHANGE_TRUNCATE,
	CHANGE_LENGTHEN,
	CHANGE_STALE,
	CHANGES
};

/* What is drawn for each frame, under the same conditions. */
enum fault {
	FAULT_LOSS,
	FAULT_CRC,
	FAULT_CORRUPT,
	FAULT_DUPLICATE,
	FAULT_UNSENT,
	FAULT_PCIE,
	FAULTS
};

/* What a port counts for tests. README.md explains each, by these numbers. */
enum count {
	COUNT_SENT,
	COUNT_DOORBELLS,
	COUNT_LOSS,
	COUNT_CRC,
	COUNT_CORRUPT,
	COUNT_SILENT,
	COUNT_SINK,
	COUNT_SLOW_WIRE,
	COUNT_MAX_PPS,
	COUNT_BUS,
	COUNT_PAUSE,
	COUNT_RX_BUS,
	COUNT_RX_BUS_MISSED,
	COUNT_RX_MAX_PPS,
	COUNT_RX_MAX_PPS_MISSED,
	COUNT_RING_MISSED,
	COUNT_REPORT_ALL,
	COUNT_LINK_UP,
	COUNT_STUCK,
	COUNT_DUPLICATE,
	COUNT_UNSENT,
	COUNT_PCIE_ERROR,
	COUNT_HEAT,
	COUNT_HOP,
	COUNT_FALL,
	COUNT_NO_QUEUE,
	COUNT_REPEAT_NS,
	COUNTS
};

/* What a card does not forgive. README.md explains each. */
enum rule {
	RULE_NO_SUCH_QUEUE,
	RULE_RING_SHAPE,
	RULE_RING_IN_USE,
	RULE_TAIL,
	RULE_DESCRIPTOR,
	RULE_REPORTS,
	RULE_DMA,
	RULE_STEERING,
};

/* What the model knows of a transmit queue, beyond its registers. */
struct tx_queue {
	struct tx_context context;
	unsigned int unreported; /* descriptors since the last report */
	int64_t switch_at; /* when the enable bit follows what was written */
	int64_t late_at; /* when it reads its ring for the last time */
};

/* The EEPROM's serial interface, since it was last selected. */
struct spi {
	uint32_t pins, received;
	unsigned int clocks;
};

struct knob_spec {
	unsigned int address, max, usual;
};

extern const struct knob_spec knob_specs[KNOBS];

/* What the two ports of a card share. The first of them holds it. */
struct bus {
	int64_t free_ps;
	const struct nic *last_sender, *last_receiver;
	uint64_t fetches; /* frames sent since the last that was stored */
};

/* Frames with no rest between them: one line of the log. */
struct spell {
	int64_t start;
	uint64_t bytes, before[COUNTS];
};

/* The state of the faults that come and go, at the port that sends. */
struct faults {
	bool planted; /* some numbered knob is not at its usual value */
	bool spared; /* the present frame fails a condition */
	int64_t epoch; /* the first frame since a numbered knob was set */
	int64_t last_sent, next_trace;
	uint32_t burst_left[FAULTS];
	uint64_t ip_frames;
	uint8_t flow[36];

	int64_t load_ns, heat_empty_ps;
	bool hot, throttled;
	int64_t hop_cost_ps, hop_until, hop_empty_ps;

	FILE *log;
	struct spell spell;
	size_t previous_len;
	uint8_t previous[MAX_FRAME];
};

struct nic {
	const struct nic_host *host;
	void *ctx;
	unsigned int index;
	struct nic *peer;

	/* Options */
	bool is_82599, sink, unplugged, removed;
	uint32_t knob[KNOBS];
	unsigned int tick_ns, pcie_gen, pcie_width;
	unsigned int snaplen;
	FILE *pcap;

	/* What the guest addresses */
	uint8_t config[256], config_writable[256];
	uint16_t eeprom[256];
	struct spi spi;
	uint32_t regs[NIC_REG_BAR_SIZE / 4];
	struct {
		uint32_t addr_lo, addr_hi, data, masked;
	} msix[VECTORS];
	uint64_t msix_pending;

	/* Interrupts: queue causes by vector, the others by EICR bit */
	uint64_t cause, enabled;
	uint32_t other_cause, other_enabled;
	bool other_sent;
	int64_t quiet_until[VECTORS];

	/* The link. Both ends of a cable agree on these. */
	bool link_up;
	int64_t link_at, silent_until;
	unsigned int fallen_mbps; /* overrides the link option, unless 0 */

	/* Flow control */
	int64_t paused_until; /* what the peer has asked for */
	bool xoff_sent; /* and no XON since */
	int64_t xoff_again;

	/* Transmit */
	struct tx_queue tx_queue[QUEUES];
	uint64_t tx_switching; /* queues that are being enabled or disabled */
	uint64_t tx_late; /* queues that read as stopped, and have not quite */
	bool unannounced_reset; /* by the bus, with none by a driver since */
	uint32_t broken_rules;
	uint64_t tx_waiting; /* rings that may hold a frame */
	unsigned int tx_turn, tx_current;
	int64_t wire_free; /* when the next frame may start */
	/* Its fraction of a nanosecond, in units of 1/mbps */
	unsigned int wire_carry;
	int64_t mac_free_ps;
	struct bus bus;
	uint64_t random;

	/* Receive queues that have no interrupt, as for those that send */
	uint64_t rx_switching, rx_late;
	int64_t rx_switch_at[QUEUES];
	unsigned int filters; /* one past the highest that was ever enabled */

	/* Received frames that wait for a descriptor or for a planted limit */
	struct rx_frame *fifo_head, *fifo_tail;
	size_t fifo_bytes;
	bool rx_starved; /* the first of them found no descriptor */
	int64_t rx_resumed;
	unsigned int repeats; /* of the first frame, so far */
	int64_t repeats_halfway;
	int64_t rx_free_ps; /* when rx-max-pps lets the next one be stored */

	uint64_t count[COUNTS]; /* no reset clears them */

	uint8_t pcie_status;

	int64_t alarm;
	struct faults faults;
};

#define REG(n, offset) ((n)->regs[(offset) / 4])

static inline uint8_t reg_byte(const struct nic *n, unsigned int offset)
{
	return ((const uint8_t *)n->regs)[offset];
}

static inline int64_t earlier(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static inline struct bus *bus_of(struct nic *n)
{
	return n->index & 1 ? &n->peer->bus : &n->bus;
}

static inline bool cable_plugged(const struct nic *n)
{
	return !n->unplugged && !n->removed &&
	       !(n->peer && (n->peer->unplugged || n->peer->removed));
}

static inline unsigned int link_mbps(const struct nic *n)
{
	return n->fallen_mbps ?: n->knob[KNOB_LINK];
}

/* nic.c */
bool port_is_master(const struct nic *n);
int64_t port_slowest_read_ns(const struct nic *n);
/* Pulls the port out of its slot with no warning, or puts it back. */
void port_set_removed(struct nic *n, bool removed);
bool port_dma(struct nic *n, uint64_t addr, void *buf, size_t len,
	      bool to_guest);
void port_queue_event(struct nic *n, unsigned int queue, bool tx);

/*
 * schedule.c. Each part below has a _due() function, which gives the time of
 * its next _step(), or NEVER.
 *
 * schedule_advance() must run before a register write takes effect, so that
 * catching up never moves a frame earlier than the guest allowed it.
 */
void schedule_advance(struct nic *card, int64_t now);
/* When the port next needs schedule_advance(). */
int64_t schedule_alarm(struct nic *n, int64_t now);

/* eeprom.c */
void eeprom_init(struct nic *n);
uint32_t eeprom_pins_read(const struct nic *n);
void eeprom_pins_write(struct nic *n, uint32_t value);

/* queue.c */
void rule_broken(struct nic *n, enum rule rule, unsigned int queue);
/* @offset is that of a transmit queue's register. */
uint32_t queue_read(struct nic *n, uint32_t offset);
void queue_write(struct nic *n, uint32_t offset, uint32_t value, int64_t now);
void queues_update(struct nic *n, int64_t now);
unsigned int queues_enabled(const struct nic *n);
/* DMA for a queue, which must not fail while the port may use the bus. */
bool queue_dma(struct nic *n, unsigned int queue, uint64_t addr, void *buf,
	       size_t len, bool to_guest);

/* rxqueue.c */
/* Whether it is enabled, and has no interrupt as the driver's have. */
bool rx_queue_is_polled(const struct nic *n, unsigned int queue);
/* Takes note of a write to any register, and returns the value to keep. */
uint32_t rx_queue_write(struct nic *n, uint32_t offset, uint32_t value,
			int64_t now);
void rx_queues_update(struct nic *n, int64_t now);

/* tx.c */
int64_t tx_due(struct nic *n);
void tx_step(struct nic *n);

/* rx.c */
void rx_arrive(struct nic *n, const uint8_t *frame, size_t len, int64_t when);
unsigned int rx_queue_for(struct nic *n, const uint8_t *frame, size_t len);
int64_t rx_due(struct nic *n);
void rx_step(struct nic *n, int64_t when);
/* The guest has changed something that the FIFO may be waiting for. */
void rx_resume(struct nic *n, int64_t now);
void rx_discard(struct nic *n);

/* pause.c */
bool pause_obeyed(const struct nic *n);
/* Until when the peer's pause frames hold this port's transmitter. */
int64_t pause_end(const struct nic *n);
void pause_count_received(struct nic *n, bool xoff);
/* An XOFF, and its XON at once. */
void pause_briefly(struct nic *n, int64_t when);
/* To be called whenever the FIFO has grown or shrunk. */
void pause_watch_fifo(struct nic *n, int64_t when);
int64_t pause_due(struct nic *n);
void pause_step(struct nic *n, int64_t when);

/* wire.c */
/* Starts the time that the link takes to come up, at both ends. */
void link_restart(struct nic *n, int64_t now);
void link_update(struct nic *n, int64_t now);
int64_t link_due(const struct nic *n);
/* Leaves the wire idle until @when. */
void wire_wait(struct nic *n, int64_t when);
/* Counts, captures and times a frame that starts at wire_free. */
void wire_put(struct nic *n, const uint8_t *frame, size_t len);
/* Sends a frame of the guest's to the peer. The buffer has room for padding. */
void wire_send(struct nic *n, uint8_t *frame, size_t len);

/* limits.c */
/* When the port's next frame may start. */
int64_t limits_start(struct nic *n);
/* Moves wire_free to the start of a frame, and makes later ones pay for it. */
void limits_charge(struct nic *n, size_t len);
/* Whether a received frame may have to wait for more than a descriptor. */
bool limits_rx_paced(const struct nic *n);
/* When a received frame that is otherwise @ready may be stored. */
int64_t limits_rx_start(struct nic *n, int64_t ready);
void limits_rx_charge(struct nic *n, size_t len, int64_t ready, int64_t start);
/* Counts a frame that the FIFO had no room for, against what holds it up. */
void limits_rx_missed(struct nic *n);
unsigned int limits_wire_mbps(const struct nic *n);

/* faults.c. Each takes the port that sends. */
unsigned int random_below(struct nic *n, unsigned int limit);
/* Sets a numbered knob, and starts the faults' clocks and bursts afresh. */
void faults_set(struct nic *n, enum knob k, uint32_t value);
const char *faults_open_log(struct nic *n, const char *path);
/* To be called for each frame, before it is counted or any of the rest is asked. */
void faults_see(struct nic *n, const uint8_t *frame, size_t len, int64_t start);
bool fault_strikes(struct nic *n, enum fault fault);
bool faults_heat_drops(struct nic *n, size_t len, int64_t start);
bool faults_hop_drops(struct nic *n, int64_t start);

/* change.c */
/* Returns whether it changed the frame, which needs room for MAX_GROWTH more. */
bool change_frame(struct nic *sender, uint8_t *frame, size_t *len);

#endif
