// SPDX-License-Identifier: GPL-2.0
/*
 * The fastest that a program can do without the module, as peers for the bench.
 * The senders send 64-byte frames with a sequence number from eth0, and print the
 * nanoseconds that a frame took. For a guest only.
 *
 *   socket_peers segment FRAMES   UDP_SEGMENT, to 198.18.0.2
 *   socket_peers xsk FRAMES       AF_XDP with zero copy; needs an XDP program
 *   socket_peers xsk-recv FRAMES  takes frames from eth1 that way, busy polling
 *   socket_peers drop SECONDS     has eth1 drop all frames in XDP
 */
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <linux/if_xdp.h>
#include <net/if.h>
#include <netinet/udp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/util.h"

#define PAYLOAD 18
#define SEGMENTS 128
#define SLOTS 2048
#define SLOT_BYTES 2048
#define BATCH 256

struct ring {
	u32 *producer, *consumer;
	void *entries;
};

static u8 memory[SLOTS][SLOT_BYTES] __attribute__((aligned(4096)));

static void check(long status, const char *what)
{
	if (status < 0)
		err(1, "%s", what);
}

static u64 send_segments(u32 frames)
{
	struct sockaddr_in to = { AF_INET, htons(9), { htonl(0xc6120002) } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0), size = PAYLOAD;
	static u8 data[SEGMENTS][PAYLOAD];
	u64 began;

	check(connect(fd, (struct sockaddr *)&to, sizeof(to)), "connect");
	check(setsockopt(fd, SOL_UDP, UDP_SEGMENT, &size, sizeof(size)),
	      "UDP_SEGMENT");
	began = now_ns();
	for (u32 seq = 0; seq < frames;) {
		for (int i = 0; i < SEGMENTS; i++, seq++)
			memcpy(data[i], &seq, sizeof(seq));
		check(send(fd, data, sizeof(data), 0), "send");
	}
	return now_ns() - began;
}

static struct ring map_ring(int fd, const struct xdp_ring_offset *at,
			    size_t entry, off_t which)
{
	char *map = mmap(NULL, at->desc + SLOTS * entry, PROT_READ | PROT_WRITE,
			 MAP_SHARED, fd, which);

	check(map == MAP_FAILED ? -1 : 0, "mmap");
	return (struct ring){ (u32 *)(map + at->producer),
			      (u32 *)(map + at->consumer), map + at->desc };
}

/* @frames is the socket's ring, and @buffers the one that goes with it. */
static int open_xsk(bool sends, struct ring *frames, struct ring *buffers)
{
	const int rings[] = { XDP_UMEM_FILL_RING, XDP_UMEM_COMPLETION_RING,
			      sends ? XDP_TX_RING : XDP_RX_RING };
	struct sockaddr_xdp at = { AF_XDP, XDP_ZEROCOPY | XDP_USE_NEED_WAKEUP,
				   if_nametoindex(sends ? "eth0" : "eth1") };
	struct xdp_umem_reg umem = { (unsigned long)memory, sizeof(memory),
				     SLOT_BYTES };
	int fd = socket(AF_XDP, SOCK_RAW, 0), slots = SLOTS;
	struct xdp_mmap_offsets offsets;
	socklen_t len = sizeof(offsets);

	check(setsockopt(fd, SOL_XDP, XDP_UMEM_REG, &umem, sizeof(umem)),
	      "umem");
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++)
		check(setsockopt(fd, SOL_XDP, rings[i], &slots, sizeof(slots)),
		      "ring");
	check(getsockopt(fd, SOL_XDP, XDP_MMAP_OFFSETS, &offsets, &len),
	      "offsets");
	*frames = map_ring(fd, sends ? &offsets.tx : &offsets.rx,
			   sizeof(struct xdp_desc),
			   sends ? XDP_PGOFF_TX_RING : XDP_PGOFF_RX_RING);
	*buffers = map_ring(fd, sends ? &offsets.cr : &offsets.fr, sizeof(u64),
			    sends ? XDP_UMEM_PGOFF_COMPLETION_RING :
				    XDP_UMEM_PGOFF_FILL_RING);
	check(bind(fd, (struct sockaddr *)&at, sizeof(at)), "bind");
	return fd;
}

static u64 send_xsk(u32 frames)
{
	struct ring tx, done;
	int fd = open_xsk(true, &tx, &done);
	u32 seq = 0, finished = 0;
	u64 began;

	for (u64 i = 0; i < SLOTS; i++) {
		memcpy(memory[i], "\2\0\0\0\x98\1\2\0\0\0\x98\0\x88\xb5", 14);
		((struct xdp_desc *)tx.entries)[i] =
			(struct xdp_desc){ i * SLOT_BYTES, 60 };
	}
	sleep(1);
	began = now_ns();
	while (finished < frames) {
		for (u32 end = MIN(MIN(seq + BATCH, finished + SLOTS), frames);
		     seq < end; seq++)
			memcpy(&memory[seq % SLOTS][48], &seq, sizeof(seq));
		__atomic_store_n(tx.producer, seq, __ATOMIC_RELEASE);
		send(fd, NULL, 0, MSG_DONTWAIT);
		finished = __atomic_load_n(done.producer, __ATOMIC_ACQUIRE);
		__atomic_store_n(done.consumer, finished, __ATOMIC_RELEASE);
	}
	return now_ns() - began;
}

/* The program stays on eth1 until we exit. */
static void attach(const struct bpf_insn *program, size_t length)
{
	int fd = bpf_prog_load(BPF_PROG_TYPE_XDP, NULL, "GPL", program, length,
			       NULL);

	check(fd, "program");
	check(bpf_link_create(fd, if_nametoindex("eth1"), BPF_XDP, NULL),
	      "attach");
}

static u64 drop(u32 seconds)
{
	static const struct bpf_insn program[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, .imm = XDP_DROP },
		{ BPF_JMP | BPF_EXIT },
	};

	attach(program, ARRAY_SIZE(program));
	return sleep(seconds);
}

/* Gives each buffer back unread. The kernel hands them out in the order they came. */
static u64 receive_xsk(u32 frames)
{
	static const int options[][2] = { { SO_PREFER_BUSY_POLL, 1 },
					  { SO_BUSY_POLL, 20 },
					  { SO_BUSY_POLL_BUDGET, BATCH } };
	int map = bpf_map_create(BPF_MAP_TYPE_XSKMAP, NULL, 4, 4, 1, NULL), fd;
	const struct bpf_insn program[] = {
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, .imm = map },
		{},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_2 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_3, .imm = XDP_DROP },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_redirect_map },
		{ BPF_JMP | BPF_EXIT },
	};
	struct ring rx, fill;
	u32 taken = 0;

	attach(program, ARRAY_SIZE(program));
	fd = open_xsk(false, &rx, &fill);
	check(bpf_map_update_elem(map, &taken, &fd, BPF_ANY), "map");
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		check(setsockopt(fd, SOL_SOCKET, options[i][0], &options[i][1],
				 sizeof(int)),
		      "busy polling");
	for (u64 i = 0; i < SLOTS; i++)
		((u64 *)fill.entries)[i] = i * SLOT_BYTES;
	while (taken < frames) {
		__atomic_store_n(fill.producer, taken + SLOTS,
				 __ATOMIC_RELEASE);
		recv(fd, NULL, 0, MSG_DONTWAIT);
		taken = __atomic_load_n(rx.producer, __ATOMIC_ACQUIRE);
		__atomic_store_n(rx.consumer, taken, __ATOMIC_RELEASE);
		if (!taken)
			usleep(10000);
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		u64 (*run)(u32 count);
	} modes[] = { { "segment", send_segments },
		      { "xsk", send_xsk },
		      { "xsk-recv", receive_xsk },
		      { "drop", drop } };
	u32 count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;

	for (size_t i = 0; count && i < ARRAY_SIZE(modes); i++) {
		if (strcmp(argv[1], modes[i].name) || access("/run/lab", F_OK))
			continue;
		printf("%.1f\n", (double)modes[i].run(count) / count);
		return 0;
	}
	errx(2, "needs a mode, a count and a guest");
}
