// SPDX-License-Identifier: GPL-2.0
/*
 * The fastest that a program can do without the module, as peers for the bench.
 * Each sends 64-byte frames with a sequence number from eth0, and prints the
 * nanoseconds that a frame took. For a guest only.
 *
 *   socket_peers segment FRAMES   UDP_SEGMENT, to 198.18.0.2
 *   socket_peers xsk FRAMES       AF_XDP with zero copy; needs an XDP program
 */
#include <arpa/inet.h>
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

static int open_xsk(u8 *memory, struct ring *tx, struct ring *done)
{
	static const int rings[] = { XDP_UMEM_FILL_RING,
				     XDP_UMEM_COMPLETION_RING, XDP_TX_RING };
	struct sockaddr_xdp at = { AF_XDP, XDP_ZEROCOPY | XDP_USE_NEED_WAKEUP,
				   if_nametoindex("eth0") };
	struct xdp_umem_reg umem = { (unsigned long)memory,
				     (u64)SLOTS * SLOT_BYTES, SLOT_BYTES };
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
	*tx = map_ring(fd, &offsets.tx, sizeof(struct xdp_desc),
		       XDP_PGOFF_TX_RING);
	*done = map_ring(fd, &offsets.cr, sizeof(u64),
			 XDP_UMEM_PGOFF_COMPLETION_RING);
	check(bind(fd, (struct sockaddr *)&at, sizeof(at)), "bind");
	return fd;
}

static u64 send_xsk(u32 frames)
{
	static u8 memory[SLOTS][SLOT_BYTES] __attribute__((aligned(4096)));
	struct ring tx, done;
	int fd = open_xsk(memory[0], &tx, &done);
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

int main(int argc, char **argv)
{
	u32 frames = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;

	if (!frames || access("/run/lab", F_OK))
		errx(2, "needs a mode, a count and a guest");
	printf("%.1f\n", (double)(strcmp(argv[1], "xsk") ? send_segments :
							   send_xsk)(frames) /
				 frames);
	return 0;
}
