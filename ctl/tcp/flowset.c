// SPDX-License-Identifier: GPL-2.0
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <linux/sockios.h>

#include "tcp/flowset.h"

#define SPARE_FILES 64
#define DRAIN_TIMEOUT_NS (8 * NSEC_PER_SEC)
#define DRAIN_POLL_US 1000

static int allow_files(u64 flows)
{
	u64 needed = flows + MIN(flows, TCP_THREADS_MAX) + SPARE_FILES;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return fail("cannot read the limit on open files: %m");
	if (limit.rlim_max < needed)
		return refuse("%llu flows need %llu open files, and the limit "
			      "is %llu; raise it with 'ulimit -Hn'",
			      flows, needed,
			      (unsigned long long)limit.rlim_max);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return 0;
}

int flowset_new(const struct stack *stack, const struct tcp_test *test,
		struct flowset **made)
{
	int err = allow_files(test->flows);
	struct flow *flows;

	if (err)
		return err;
	flows = aligned_alloc(__alignof__(*flows),
			      test->flows * sizeof(*flows));
	if (!flows)
		return fail("there is no memory for the flows");
	for (u64 i = 0; i < test->flows; i++)
		flows[i] = (struct flow){ .fd = -1 };
	*made = must(malloc(sizeof(**made)));
	**made = (struct flowset){
		.stack = stack,
		.test = *test,
		.role = role_of(test, stack->side),
		.flows = flows,
		.listener = -1,
		.payload_fd = -1,
		.done_fd = -1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	return 0;
}

/* The bytes must not compress, or a tunnel on the path would flatter us. */
static int make_payload(struct flowset *set)
{
	size_t size = set->test.size[set->stack->side];
	u8 *bytes;

	set->payload_fd = memfd_create("payload", MFD_CLOEXEC);
	if (set->payload_fd < 0 || ftruncate(set->payload_fd, (off_t)size))
		return fail("cannot make a file in memory: %m");
	bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
		     set->payload_fd, 0);
	if (bytes == MAP_FAILED)
		return fail("there is no memory for a message: %m");
	for (size_t i = 0; i < size; i++)
		bytes[i] = wr_random(1, i);
	set->payload = bytes;
	set->payload_size = size;
	return 0;
}

static int reset_flows(struct flowset *set)
{
	const struct tcp_test *test = &set->test;
	bool asks = set->stack->side == NEAR && has_transactions(test->pattern);
	int err = 0, on = 1;

	set->rings = calloc(asks ? test->flows * test->burst : 1, sizeof(u64));
	if (!set->rings)
		return fail("there is no memory for the requests in flight");
	for (u64 i = 0; !err && i < test->flows; i++) {
		struct flow *f = &set->flows[i];

		if (flowset_reconnects(set) && f->fd >= 0) {
			close(f->fd);
			f->fd = -1;
			set->nr_connected = 0;
		}
		*f = (struct flow){
			.fd = f->fd,
			.asked_ns = asks ? set->rings + i * test->burst : NULL,
		};
		if (f->fd >= 0) {
			ioctl(f->fd, FIONBIO, &on);
			err = socket_tune(f->fd, test);
		}
	}
	return err;
}

/* Undoes flowset_prepare(), however far that got. */
static void unprepare(struct flowset *set)
{
	flowset_finish(set);
	workers_stop(set);
	meter_free(set);
	if (set->payload)
		munmap(set->payload, set->payload_size);
	close(set->payload_fd);
	close(set->done_fd);
	free(set->workers);
	free(set->rings);
	set->payload = NULL;
	set->payload_fd = -1;
	set->done_fd = -1;
	set->workers = NULL;
	set->rings = NULL;
}

int flowset_prepare(struct flowset *set, const struct tcp_test *test,
		    const struct list *cpus)
{
	int err;

	if (test->flows != set->test.flows ||
	    test->pattern != set->test.pattern ||
	    (!flowset_reconnects(set) && set->nr_connected != test->flows))
		return refuse("the connections do not fit the test");
	set->test = *test;
	set->cpus = *cpus;
	set->phase = PHASE_READY;
	set->cut_short = false;
	set->halting = false;
	set->workers = must(aligned_alloc(__alignof__(*set->workers),
					  cpus->n * sizeof(*set->workers)));
	set->done_fd = eventfd(0, EFD_CLOEXEC);
	err = set->done_fd < 0 ? fail("cannot make an eventfd: %m") :
				 make_payload(set);
	if (!err)
		err = reset_flows(set);
	if (!err)
		err = workers_start(set);
	if (!err)
		err = meter_start(set);
	if (err)
		unprepare(set);
	return err;
}

int flowset_check(struct flowset *set)
{
	int err;

	pthread_mutex_lock(&set->lock);
	err = error_resume(&set->failure);
	pthread_mutex_unlock(&set->lock);
	return err;
}

/* Reports activity. For crr it uses byte counts, since only the workers have the sockets. */
void flowset_activity(const struct flowset *set, struct activity *activity)
{
	for (u64 i = 0; set && i < set->test.flows; i++) {
		const struct flow *f = &set->flows[i];

		if (flowset_reconnects(set))
			activity->progress +=
				peek(f->counts.sent) + peek(f->counts.received);
		else
			activity_add(activity, f->fd);
	}
}

static bool is_drained(const struct flow *f)
{
	int unsent = 0, unread = 0;

	if (peek(f->pending) || peek(f->unanswered))
		return false;
	ioctl(f->fd, SIOCOUTQ, &unsent);
	ioctl(f->fd, SIOCINQ, &unread);
	return !unsent && !unread;
}

int flowset_drain(struct flowset *set)
{
	u64 deadline = now_ns() + DRAIN_TIMEOUT_NS;

	for (u64 i = 0; i < set->nr_connected; i++) {
		while (!is_drained(&set->flows[i])) {
			if (now_ns() > deadline)
				return fail("the connections do not drain in "
					    "time; leave out --reuse");
			usleep(DRAIN_POLL_US);
		}
	}
	return 0;
}

static void describe_workers(struct tcp_side *o, const struct flowset *set)
{
	struct wr_hist *latency = must(calloc(1, sizeof(*latency)));
	u64 sends = 0, copies = 0;

	for (unsigned int i = 0; i < set->cpus.n; i++) {
		wr_hist_merge(latency, &set->workers[i].latency);
		sends += set->workers[i].zerocopy_sends;
		copies += set->workers[i].zerocopy_copies;
	}
	o->cpus = set->cpus;
	o->zerocopy_copied_percent = 100 * ratio((double)copies, (double)sends);
	if (set->stack->side == NEAR)
		latency_set(&o->latency_ns, latency);
	free(latency);
}

/* For crr, whose sockets are short-lived, describes a new one with the same options. */
static void describe_sockets(struct tcp_side *o, const struct flowset *set)
{
	int fd = flowset_reconnects(set) ?
			 stack_socket(set->stack, &set->test) :
			 set->flows[0].fd;

	socket_describe(o, fd, &set->test);
	if (flowset_reconnects(set) && fd >= 0)
		close(fd);
}

void flowset_halt(struct flowset *set, struct tcp_side *figures)
{
	flowset_finish(set);
	workers_stop(set);
	meter_total(set, figures);
	describe_workers(figures, set);
	describe_sockets(figures, set);
	unprepare(set);
}

void flowset_free(struct flowset *set)
{
	struct linger reset = { .l_onoff = 1 };

	if (!set)
		return;
	unprepare(set);
	for (u64 i = 0; i < set->test.flows; i++) {
		int fd = set->flows[i].fd;

		if (fd >= 0) {
			setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset,
				   sizeof(reset));
			close(fd);
		}
	}
	close(set->listener);
	free(set->flows);
	free(set);
}
