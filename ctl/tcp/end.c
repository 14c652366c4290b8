// SPDX-License-Identifier: GPL-2.0
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <linux/sockios.h>

#include "tcp/engine.h"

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
			      (unsigned long long)flows,
			      (unsigned long long)needed,
			      (unsigned long long)limit.rlim_max);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return 0;
}

int end_new(const struct site *site, const struct tcp_test *test,
	    struct end **made)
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
	**made = (struct end){
		.site = site,
		.test = *test,
		.role = role_of(test, site->side),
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
static int make_payload(struct end *end)
{
	size_t size = end->test.size[end->site->side];
	u64 noise = 1;
	u8 *bytes;

	end->payload_fd = memfd_create("payload", MFD_CLOEXEC);
	if (end->payload_fd < 0 || ftruncate(end->payload_fd, (off_t)size))
		return fail("cannot make a file in memory: %m");
	bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
		     end->payload_fd, 0);
	if (bytes == MAP_FAILED)
		return fail("there is no memory for a message: %m");
	for (size_t i = 0; i < size; i++) {
		noise = noise * 6364136223846793005ULL + 1;
		bytes[i] = noise >> 56;
	}
	end->payload = bytes;
	end->payload_size = size;
	return 0;
}

static int reset_flows(struct end *end)
{
	const struct tcp_test *test = &end->test;
	bool asks = end->site->side == NEAR && test_has_transactions(test);
	int err = 0, on = 1;

	end->rings = calloc(asks ? test->flows * test->burst : 1, sizeof(u64));
	if (!end->rings)
		return fail("there is no memory for the requests in flight");
	for (u64 i = 0; !err && i < test->flows; i++) {
		struct flow *f = &end->flows[i];

		if (end_reconnects(end) && f->fd >= 0) {
			close(f->fd);
			f->fd = -1;
			end->nr_connected = 0;
		}
		*f = (struct flow){
			.fd = f->fd,
			.asked_ns = asks ? end->rings + i * test->burst : NULL,
		};
		if (f->fd >= 0) {
			ioctl(f->fd, FIONBIO, &on);
			err = socket_tune(f->fd, test);
		}
	}
	return err;
}

/* Undoes end_prepare(), however far that got. */
static void unprepare(struct end *end)
{
	end_finish(end);
	workers_stop(end);
	meter_free(end);
	if (end->payload)
		munmap(end->payload, end->payload_size);
	close(end->payload_fd);
	close(end->done_fd);
	free(end->workers);
	free(end->rings);
	end->payload = NULL;
	end->payload_fd = -1;
	end->done_fd = -1;
	end->workers = NULL;
	end->rings = NULL;
}

int end_prepare(struct end *end, const struct tcp_test *test,
		const struct list *cpus)
{
	int err;

	if (test->flows != end->test.flows ||
	    test->pattern != end->test.pattern ||
	    (!end_reconnects(end) && end->nr_connected != test->flows))
		return refuse("the connections do not fit the test");
	end->test = *test;
	end->cpus = *cpus;
	end->phase = PHASE_READY;
	end->cut_short = false;
	end->halting = false;
	end->workers = must(aligned_alloc(__alignof__(*end->workers),
					  cpus->n * sizeof(*end->workers)));
	end->done_fd = eventfd(0, EFD_CLOEXEC);
	err = end->done_fd < 0 ? fail("cannot make an eventfd: %m") : 0;
	err = err ?: make_payload(end) ?: reset_flows(end);
	err = err ?: workers_start(end) ?: meter_start(end);
	if (err)
		unprepare(end);
	return err;
}

void end_go(struct end *end)
{
	pthread_mutex_lock(&end->lock);
	meter_go(end);
	pthread_cond_broadcast(&end->changed);
	pthread_mutex_unlock(&end->lock);
}

int end_done_fd(const struct end *end)
{
	return end->done_fd;
}

int end_check(struct end *end)
{
	int err;

	pthread_mutex_lock(&end->lock);
	err = *end->failure ? fail("%s", end->failure) : 0;
	pthread_mutex_unlock(&end->lock);
	return err;
}

json_object *end_interval(struct end *end, bool detail)
{
	json_object *figures;

	pthread_mutex_lock(&end->lock);
	figures = meter_interval(end, detail);
	pthread_mutex_unlock(&end->lock);
	return figures;
}

void end_finish(struct end *end)
{
	pthread_mutex_lock(&end->lock);
	end->cut_short = true;
	pthread_cond_broadcast(&end->changed);
	pthread_mutex_unlock(&end->lock);
	meter_join(end);
}

static bool is_drained(const struct flow *f)
{
	int unsent = 0, unread = 0;

	if (peek(f->owed) || peek(f->unanswered))
		return false;
	ioctl(f->fd, SIOCOUTQ, &unsent);
	ioctl(f->fd, SIOCINQ, &unread);
	return !unsent && !unread;
}

int end_drain(struct end *end)
{
	u64 deadline = now_ns() + DRAIN_TIMEOUT_NS;

	for (u64 i = 0; i < end->nr_connected; i++) {
		while (!is_drained(&end->flows[i])) {
			if (now_ns() > deadline)
				return fail("the connections do not drain in "
					    "time; leave out --reuse");
			usleep(DRAIN_POLL_US);
		}
	}
	return 0;
}

static void describe_workers(json_object *o, const struct end *end)
{
	struct wr_hist *latency = must(calloc(1, sizeof(*latency)));
	u64 sends = 0, copies = 0;

	for (unsigned int i = 0; i < end->cpus.n; i++) {
		wr_hist_merge(latency, &end->workers[i].latency);
		sends += end->workers[i].zerocopy_sends;
		copies += end->workers[i].zerocopy_copies;
	}
	res_set(o, "cpus", list_encode(&end->cpus));
	res_set_num(o, "zerocopy_copied_percent",
		    100 * ratio((double)copies, (double)sends));
	if (end->site->side == NEAR)
		res_set_latency(o, "latency_ns", latency);
	free(latency);
}

/* crr's come and go, but a new one is given the same. */
static void describe_sockets(json_object *o, const struct end *end)
{
	int fd = end_reconnects(end) ? site_socket(end->site, &end->test) :
				       end->flows[0].fd;

	socket_describe(o, fd, &end->test);
	if (end_reconnects(end) && fd >= 0)
		close(fd);
}

json_object *end_halt(struct end *end)
{
	json_object *figures;

	end_finish(end);
	workers_stop(end);
	figures = meter_total(end);
	describe_workers(figures, end);
	describe_sockets(figures, end);
	unprepare(end);
	return figures;
}

void end_free(struct end *end)
{
	struct linger reset = { .l_onoff = 1 };

	if (!end)
		return;
	unprepare(end);
	for (u64 i = 0; i < end->test.flows; i++) {
		int fd = end->flows[i].fd;

		if (fd >= 0) {
			setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset,
				   sizeof(reset));
			close(fd);
		}
	}
	close(end->listener);
	free(end->flows);
	free(end);
}
