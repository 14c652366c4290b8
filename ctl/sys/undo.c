// SPDX-License-Identifier: GPL-2.0
#include <sys/file.h>
#include <sys/stat.h>

#include "base/format.h"
#include "sys/port.h"

#define UNDO_DIR "/run/wirerate"
#define AFFINITY "/proc/irq/%d/smp_affinity_list"
#define VALUE_MAX 4096

static void restore_irq(int irq, const char *value)
{
	sysfs_write(value, AFFINITY, irq);
}

/* The value is a digit for each setting, and then the adapter that had them. */
static void restore_pause(int ifindex, const char *value)
{
	struct ethtool_pauseparam pause = {
		.cmd = ETHTOOL_SPAUSEPARAM,
		.autoneg = value[0] == '1',
		.rx_pause = value[1] == '1',
		.tx_pause = value[2] == '1',
	};
	struct port port = { .ifindex = ifindex };

	if (!port_refresh(&port) && *port.bus_id && strstr(value, port.bus_id))
		ethtool_call(port.name, &pause);
}

enum undo_kind {
	UNDO_IRQ,
	UNDO_PAUSE
};

/* An entry's file is named by its kind's prefix and a number. */
static const struct {
	const char *prefix;
	void (*restore)(int number, const char *value);
} kinds[] = {
	[UNDO_IRQ] = { "irq-", restore_irq },
	[UNDO_PAUSE] = { "pause-", restore_pause },
};

struct entry {
	enum undo_kind kind;
	int number, fd;
	char path[48];
};

static struct entry *own;
static size_t nr_own;

/* Returns 0 or a negated errno; -EWOULDBLOCK if the entry has an owner. */
static int entry_lock(struct entry *e, enum undo_kind kind, int number,
		      int flags)
{
	struct stat st;
	int err = 0;

	e->kind = kind;
	e->number = number;
	snprintf(e->path, sizeof(e->path), UNDO_DIR "/%s%d", kinds[kind].prefix,
		 number);
	e->fd = open(e->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600);
	if (e->fd < 0)
		return -errno;
	if (flock(e->fd, LOCK_EX | LOCK_NB) || fstat(e->fd, &st))
		err = -errno;
	else if (!st.st_nlink)
		err = -EWOULDBLOCK;
	if (err)
		close(e->fd);
	return err;
}

static void entry_restore(const struct entry *e)
{
	char old[VALUE_MAX] = "";

	if (pread(e->fd, old, sizeof(old) - 1, 0) > 0)
		kinds[e->kind].restore(e->number, old);
}

static void entry_undo(const struct entry *e)
{
	entry_restore(e);
	unlink(e->path);
	close(e->fd);
}

static const struct entry *entry_find(enum undo_kind kind, int number)
{
	for (size_t i = 0; i < nr_own; i++)
		if (own[i].kind == kind && own[i].number == number)
			return &own[i];
	return NULL;
}

/* Returns 0 or a negated errno. */
static int entry_add(enum undo_kind kind, int number, const char *value)
{
	struct entry e;
	int err;

	if (mkdir(UNDO_DIR, 0755) && errno != EEXIST)
		return -errno;
	err = entry_lock(&e, kind, number, O_CREAT);
	if (err)
		return err;
	*vector_add(own, nr_own) = e;
	/* A value that is already there is older, and so the true one. */
	if (!lseek(e.fd, 0, SEEK_END) && dprintf(e.fd, "%s\n", value) < 0)
		return -errno;
	return 0;
}

static int steer(int irq, unsigned int cpu)
{
	char value[VALUE_MAX];

	if (entry_find(UNDO_IRQ, irq))
		return 0;
	if (!sysfs_line(value, sizeof(value), AFFINITY, irq))
		return -ENOENT;
	return entry_add(UNDO_IRQ, irq, value) ?:
		       sysfs_write(TEXTF("%u", cpu), AFFINITY, irq);
}

int undo_steer_irqs(const struct port *port, const struct list *cpus)
{
	int irqs[IRQS_MAX];
	unsigned int n = port_irqs(port, irqs, IRQS_MAX);

	if (!n)
		return refuse("--irq-cpus: %s has no interrupts of its own",
			      port->name);
	for (unsigned int i = 0; i < n; i++) {
		unsigned int cpu = cpus->item[i % cpus->n];
		int err = steer(irqs[i], cpu);

		/* A vector that is allocated but unused has no affinity. */
		if (!err || err == -ENOENT)
			continue;
		if (err == -EWOULDBLOCK)
			return fail("--irq-cpus: another wirerate has moved "
				    "interrupt %d of %s; wait for it to end",
				    irqs[i], port->name);
		if (err == -EACCES || err == -EPERM)
			return fail("--irq-cpus needs root");
		return refuse("--irq-cpus: cannot move interrupt %d of %s to "
			      "CPU %u: %s",
			      irqs[i], port->name, cpu, strerror(-err));
	}
	return 0;
}

int undo_keep_pause(const struct port *port)
{
	struct pause pause = ethtool_pause(port->name);
	const char *value = TEXTF("%d%d%d %s", pause.autoneg.yes, pause.rx.yes,
				  pause.tx.yes, port->bus_id);
	int err;

	if (entry_find(UNDO_PAUSE, port->ifindex))
		return 0;
	err = record_known(&pause) ?
		      entry_add(UNDO_PAUSE, port->ifindex, value) :
		      -EOPNOTSUPP;
	if (err)
		return refuse("XDP would turn off flow control on %s, "
			      "and its setting cannot be noted in " UNDO_DIR
			      ": %s",
			      port->name, strerror(-err));
	return 0;
}

void undo_pause(const struct port *port)
{
	const struct entry *e = entry_find(UNDO_PAUSE, port->ifindex);

	if (e)
		entry_restore(e);
}

void undo_own(void)
{
	while (nr_own)
		entry_undo(&own[--nr_own]);
	free(own);
	own = NULL;
}

void undo_abandoned(void)
{
	int numbers[IRQS_MAX];
	struct entry e;

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		unsigned int n = sysfs_numbered(kinds[kind].prefix, numbers,
						IRQS_MAX, UNDO_DIR);

		for (unsigned int i = 0; i < MIN(n, IRQS_MAX); i++)
			if (!entry_lock(&e, kind, numbers[i], 0))
				entry_undo(&e);
	}
}
