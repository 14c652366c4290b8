// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "base/opt.h"
#include "sys/xdp.h"
#include "sys/xdp_table.h"

struct attachment {
	struct port port;
	int link;
	struct xdp_queue *queues; /* one for each of the port's */
	struct xdp_reference *reference;
};

static struct attachment attached[2 * PER_PORT_MAX];
static unsigned int nr_attached;

/* Loading takes a while, so a port that has refused is not asked at each trial. */
static struct refusal {
	int ifindex;
	struct error error;
} refused[2];

static size_t table_size(const struct attachment *a)
{
	return a->port.rx_queues * sizeof(*a->queues);
}

static void unmap(const struct attachment *a)
{
	if (a->queues != MAP_FAILED)
		munmap(a->queues, table_size(a));
	if (a->reference != MAP_FAILED)
		munmap(a->reference, sizeof(*a->reference));
}

#ifdef XDP_OBJECT
#include <linux/if_ether.h>

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

/* It has 64 rings for XDP, and lets two CPUs share one. */
#define IXGBE_CPUS_MAX 128

#define INCLUDE_OBJECT ".incbin \"" XDP_OBJECT "\"\n"

asm(".pushsection .rodata\n.balign 8\nxdp_object:\n" INCLUDE_OBJECT);
asm("xdp_object_end:\n.popsection");
__attribute__((visibility("hidden"))) extern const char xdp_object[],
	xdp_object_end[];

bool xdp_has_program(const struct port *port)
{
	u32 id = 0;

	return !bpf_xdp_query_id(port->ifindex, XDP_FLAGS_DRV_MODE, &id) && id;
}

static int refusal(const struct port *port, int err)
{
	if (err == EBUSY || err == EEXIST)
		return refuse("%s has another XDP program, which is left alone",
			      port->name);
	/* igc has it only without jumbo frames, and gives the same error. */
	if (err == EOPNOTSUPP && port->mtu > ETH_DATA_LEN)
		return refuse(
			"the driver of %s has no XDP, or none at its MTU of %u",
			port->name, port->mtu);
	if (err == EOPNOTSUPP)
		return refuse("the driver of %s has no XDP", port->name);
	if (err == ENOMEM && !strcmp(port->driver, "ixgbe") &&
	    libbpf_num_possible_cpus() > IXGBE_CPUS_MAX)
		return refuse(
			"ixgbe has no XDP on a host with over %d possible CPUs, and this one has %d; boot with nr_cpus=%d",
			IXGBE_CPUS_MAX, libbpf_num_possible_cpus(),
			IXGBE_CPUS_MAX);
	return refuse(
		"the driver of %s refuses XDP (%s), as most do with LRO, SR-IOV or a jumbo MTU; its MTU is %u",
		port->name, strerror(err), port->mtu);
}

static void *share(const struct bpf_map *map, size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
		    map ? bpf_map__fd(map) : -1, 0);
}

/* The link and the mappings keep the program and its memory alive. */
static int load(struct attachment *a)
{
	LIBBPF_OPTS(bpf_link_create_opts, native, .flags = XDP_FLAGS_DRV_MODE);
	struct bpf_object *object;
	struct bpf_map *map;
	int err = 0;

	libbpf_set_print(NULL);
	object = bpf_object__open_mem(xdp_object, xdp_object_end - xdp_object,
				      NULL);
	map = object ? bpf_object__find_map_by_name(object, "queues") : NULL;
	a->queues = MAP_FAILED;
	a->reference = MAP_FAILED;
	if (map && !bpf_map__set_max_entries(map, a->port.rx_queues) &&
	    !bpf_object__load(object)) {
		a->queues = share(map, table_size(a));
		a->reference =
			share(bpf_object__find_map_by_name(object, ".bss"),
			      sizeof(*a->reference));
	}
	if (a->queues == MAP_FAILED || a->reference == MAP_FAILED) {
		err = fail("cannot load the XDP program: %m");
	} else {
		a->link = bpf_link_create(
			bpf_program__fd(bpf_object__next_program(object, NULL)),
			a->port.ifindex, BPF_XDP, &native);
		if (a->link < 0)
			err = refusal(&a->port, -a->link);
	}
	if (err)
		unmap(a);
	bpf_object__close(object);
	return err;
}
#else
bool xdp_has_program(const struct port *port)
{
	return false;
}

static int load(struct attachment *a)
{
	return refuse(
		"this wirerate was built without XDP, which needs clang and libbpf");
}
#endif

static struct attachment *find(const struct port *port)
{
	for (unsigned int i = 0; i < nr_attached; i++)
		if (attached[i].port.ifindex == port->ifindex)
			return &attached[i];
	return NULL;
}

/* On the 82598, attaching and detaching each turn flow control off. */
int xdp_attach(const struct port *port, bool to_count)
{
	struct refusal *last = &refused[refused[0].ifindex &&
					refused[0].ifindex != port->ifindex];
	int err;

	if (find(port) || (!to_count && xdp_has_program(port)))
		return 0;
	if (nr_attached == ARRAY_SIZE(attached))
		return refuse("XDP on more than %u ports", nr_attached);
	if (last->ifindex == port->ifindex)
		return error_resume(&last->error);
	attached[nr_attached].port = *port;
	err = port_is_82598(port) ? undo_keep_pause(port) : 0;
	if (!err)
		err = load(&attached[nr_attached]);
	if (err) {
		*last = (struct refusal){ port->ifindex };
		error_keep(&last->error, err);
		return err;
	}
	nr_attached++;
	undo_pause(port);
	return 0;
}

void xdp_count(const struct port *port, bool timed,
	       const struct wr_reference *ref)
{
	struct attachment *a = find(port);

	if (a)
		memcpy(a->reference, ref, sizeof(*ref) + ref->size);
	for (unsigned int i = 0; a && i < a->port.rx_queues; i++) {
		struct xdp_queue *q = memset(&a->queues[i], 0, sizeof(*q));

		q->timed = timed;
		for (unsigned int k = 0; k < XDP_TRACKS; k++)
			q->stream[k].track.queue = i;
		__atomic_store_n(&q->counting, true, __ATOMIC_RELEASE);
	}
}

u64 xdp_tracks(const struct port *port,
	       void (*fn)(const struct wr_track *, void *), void *arg)
{
	const struct attachment *a = find(port);
	u64 corrupt = 0;

	for (unsigned int i = 0; a && i < a->port.rx_queues; i++) {
		corrupt += a->queues[i].corrupt;
		for (unsigned int k = 0; k < XDP_TRACKS; k++)
			fn(&a->queues[i].stream[k].track, arg);
	}
	return corrupt;
}

const struct wr_change *xdp_changes(const struct port *port)
{
	return find(port)->reference->head.change;
}

void xdp_turn(const struct port *port)
{
	const struct attachment *a = find(port);

	for (unsigned int i = 0; a && i < a->port.rx_queues; i++)
		for (unsigned int k = 0; k < XDP_TRACKS; k++)
			if (a->queues[i].stream[k].track.seq.frames)
				wr_track_turn(&a->queues[i].stream[k].track);
}

void xdp_idle_all(void)
{
	for (struct attachment *a = attached; a < attached + nr_attached; a++)
		for (unsigned int i = 0; i < a->port.rx_queues; i++)
			__atomic_store_n(&a->queues[i].counting, false,
					 __ATOMIC_RELAXED);
}

void xdp_detach_all(void)
{
	struct attachment *a, *end = attached + nr_attached;
	struct error earlier = {};

	/* The caller may be on its way out with a failure. */
	error_keep(&earlier, ERR_FAILED);
	/* A port that has lost its link would keep us waiting. */
	for (a = attached; a < end; a++)
		if (port_refresh(&a->port))
			a->port.carrier = false;
	for (a = attached; a < end; a++) {
		unmap(a);
		close(a->link);
	}
	undo_own();
	for (a = attached; a < end; a++)
		if (a->port.carrier)
			port_ready(&a->port, LINK_WAIT_NS);
	nr_attached = 0;
	error_resume(&earlier);
}
