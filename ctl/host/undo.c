// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/sysfs.h"
#include "host/undo.h"

#define UNDO_DIR "/run/wirerate"
#define UNDO_FILE UNDO_DIR "/irq-%d"
#define AFFINITY "/proc/irq/%d/smp_affinity_list"
#define VALUE_MAX 4096

struct entry {
	int irq, fd;
	char path[48];
};

static struct entry *own;
static size_t nr_own;

/* Returns 0 or a negated errno; -EWOULDBLOCK if the entry has an owner. */
static int entry_lock(struct entry *e, int irq, int flags)
{
	struct stat st;
	int err = 0;

	e->irq = irq;
	snprintf(e->path, sizeof(e->path), UNDO_FILE, irq);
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

static void entry_undo(const struct entry *e)
{
	char old[VALUE_MAX] = "";

	if (pread(e->fd, old, sizeof(old) - 1, 0) > 0)
		sysfs_write(old, AFFINITY, e->irq);
	unlink(e->path);
	close(e->fd);
}

static int steer(int irq, unsigned int cpu)
{
	char value[VALUE_MAX];
	struct entry e;
	int err;

	for (size_t i = 0; i < nr_own; i++)
		if (own[i].irq == irq)
			return 0;
	if (mkdir(UNDO_DIR, 0755) && errno != EEXIST)
		return -errno;
	err = entry_lock(&e, irq, O_CREAT);
	if (err)
		return err;
	own = must(reallocarray(own, nr_own + 1, sizeof(*own)));
	own[nr_own++] = e;
	if (!sysfs_line(value, sizeof(value), AFFINITY, irq))
		return -ENOENT;
	/* A value that is already there is older, and so the true one. */
	if (!lseek(e.fd, 0, SEEK_END) && dprintf(e.fd, "%s\n", value) < 0)
		return -errno;
	snprintf(value, sizeof(value), "%u", cpu);
	return sysfs_write(value, AFFINITY, irq);
}

int undo_steer_irqs(const struct port *port, const struct list *cpus)
{
	int irqs[IRQS_MAX];
	unsigned int n;

	n = port_irqs(port, irqs, IRQS_MAX);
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

void undo_own(void)
{
	while (nr_own)
		entry_undo(&own[--nr_own]);
	free(own);
	own = NULL;
}

void undo_abandoned(void)
{
	int irqs[IRQS_MAX];
	struct entry e;
	unsigned int n;

	n = sysfs_numbered("irq-", irqs, IRQS_MAX, UNDO_DIR);
	for (unsigned int i = 0; i < MIN(n, IRQS_MAX); i++)
		if (!entry_lock(&e, irqs[i], 0))
			entry_undo(&e);
}
