// SPDX-License-Identifier: GPL-2.0
/* The socket statistics of other processes' connections. */
#include <search.h>

#include "sys/load.h"
#include "tcp/tcp.h"

#define SOCKETS_MAX 8192

struct watched {
	struct diag_socket id; /* first, to serve as the key */
	struct sock_sample last;
	struct sock_totals interval, total;
	int pid;
	char process[32];
};

struct survey {
	struct measurement m;
	unsigned int port;
	struct connections *result;
	struct line_array *warnings;
	void *by_cookie;
	struct watched *all[SOCKETS_MAX];
	size_t n, dumped;
	bool overflowed;
	struct load_reading before, after;
};

static int compare_cookies(const void *a, const void *b)
{
	const struct diag_socket *x = a, *y = b;

	return COMPARE(x->cookie, y->cookie);
}

static int compare_inodes(const void *a, const void *b)
{
	const struct watched *const *x = a, *const *y = b;

	return COMPARE((*x)->id.inode, (*y)->id.inode);
}

static void on_socket(const struct diag_socket *s, void *arg)
{
	struct watched *w, **known;
	struct survey *o = arg;
	struct sock_sample now;

	o->dumped++;
	if (o->port && address_port(&s->local) != o->port &&
	    address_port(&s->remote) != o->port)
		return;
	sock_decode(&s->raw, &now);
	known = tfind(s, &o->by_cookie, compare_cookies);
	if (known) {
		w = *known;
		totals_add(&w->interval, &w->last, &now);
		totals_add(&w->total, &w->last, &now);
		w->last = now;
	} else if (o->n < SOCKETS_MAX) {
		w = must(malloc(sizeof(*w)));
		*w = (struct watched){ .id = *s, .last = now };
		o->all[o->n++] = w;
		must(tsearch(w, &o->by_cookie, compare_cookies));
	} else {
		o->overflowed = true;
	}
}

static void note_owner(u32 inode, int pid, void *arg)
{
	struct watched key, *wanted = &key, **found;
	struct survey *o = arg;

	key.id.inode = inode;
	found = bsearch(&wanted, o->all, o->n, sizeof(void *), compare_inodes);
	if (!found)
		return;
	(*found)->pid = pid;
	sysfs_line((*found)->process, sizeof(key.process), "/proc/%d/comm",
		   pid);
}

static void describe(struct connection *o, const struct watched *w,
		     const struct sock_totals *totals)
{
	double seconds;

	totals_report(&o->socket, totals);
	seconds = o->socket.observed_ns / NSEC_PER_SEC;
	set_text(&o->local, address_text(&w->id.local).s);
	set_text(&o->remote, address_text(&w->id.remote).s);
	if (w->pid) {
		o->pid = w->pid;
		set_text(&o->process, w->process);
	}
	/* Before accept() and after close(), the kernel names root. */
	if (w->id.inode)
		o->uid = w->id.uid;
	set_text(&o->congestion, w->id.congestion);
	o->send_bps = ratio(8 * o->socket.fresh_acked_bytes, seconds);
	o->receive_bps = ratio(8 * o->socket.fresh_arrived_bytes, seconds);
	o->goodput_bps = fmax(o->send_bps, o->receive_bps);
}

static int compare_goodputs(const void *a, const void *b)
{
	const struct connection *const *one = a, *const *other = b;

	return COMPARE(fmax((*other)->goodput_bps, -1),
		       fmax((*one)->goodput_bps, -1));
}

static void list_sockets(struct connection_array *list, struct survey *o,
			 bool whole)
{
	list->known = true;
	for (size_t i = 0; i < o->n; i++) {
		struct watched *w = o->all[i];

		if (whole || w->interval.samples)
			describe(array_add(list), w,
				 whole ? &w->total : &w->interval);
		w->interval = (struct sock_totals){};
	}
	if (list->n)
		qsort(list->item, list->n, sizeof(void *), compare_goodputs);
}

static int survey_start(struct measurement *m)
{
	load_read(&((struct survey *)m)->before, NULL, 0);
	return 0;
}

static int survey_poll(struct measurement *m, bool stop, bool report_due)
{
	struct survey *o = (struct survey *)m;
	u64 elapsed;
	int err;

	o->dumped = 0;
	err = diag_dump(on_socket, o);
	elapsed = now_ns() - m->began_ns;
	m->done = stop || elapsed >= m->time_ns;
	m->wake_ns = m->began_ns +
		     MIN(elapsed + sock_period_ns(o->dumped), m->time_ns);
	if (!err && stop && elapsed < m->time_ns && m->time_ns != FOREVER)
		return fail("interrupted");
	return err;
}

static int survey_report(struct measurement *m, u64 elapsed_ns)
{
	DEFINE_LOCAL(connections_progress, progress);

	progress.elapsed_seconds = to_seconds(elapsed_ns);
	list_sockets(&progress.sockets, (struct survey *)m, false);
	m->observer->progress(&progress, measurement_share(m, elapsed_ns));
	return 0;
}

static int survey_finish(struct measurement *m, int err)
{
	struct survey *o = (struct survey *)m;
	struct connections *result = o->result;

	if (!m->started)
		return err;
	load_read(&o->after, NULL, 0);
	result->seconds = to_seconds(now_ns() - m->began_ns);
	qsort(o->all, o->n, sizeof(void *), compare_inodes);
	if (o->n)
		socket_holders(note_owner, o);
	list_sockets(&result->sockets, o, true);
	load_report(&result->load, &o->before, &o->after, result->seconds,
		    true);
	if (o->overflowed)
		line_add(
			o->warnings,
			"only the first %d connections were watched; choose some with --port",
			SOCKETS_MAX);
	tdestroy(o->by_cookie, free);
	return err;
}

struct measurement *sockets_measurement(unsigned int port, u64 time_ns,
					struct connections *result,
					struct line_array *warnings)
{
	static const struct measurement_ops ops = {
		.start = survey_start,
		.poll = survey_poll,
		.report = survey_report,
		.finish = survey_finish,
	};
	struct survey *o = must(calloc(1, sizeof(*o)));

	o->m = (struct measurement){ &ops, .time_ns = time_ns, .reports = true,
				     .fd = -1 };
	o->port = port;
	o->result = result;
	o->warnings = warnings;
	return &o->m;
}
