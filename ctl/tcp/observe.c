// SPDX-License-Identifier: GPL-2.0
/* The socket statistics of other processes' connections. */
#include <glob.h>
#include <search.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "host/load.h"
#include "host/sysfs.h"
#include "nl/diag.h"
#include "render/output.h"
#include "render/tcp.h"
#include "tcp/observe.h"

#define SOCKETS_MAX 8192
#define SOCKET_LINK "socket:["

struct watched {
	struct diag_socket id; /* first, to serve as the key */
	struct sock_sample last;
	struct sock_tally interval, total;
	int pid;
	char process[32];
};

struct observer {
	unsigned int port;
	void *by_cookie;
	struct watched *all[SOCKETS_MAX];
	size_t n, dumped;
	bool overflowed;
	struct load before, after;
};

static int compare_cookies(const void *a, const void *b)
{
	const struct diag_socket *x = a, *y = b;

	return (x->cookie > y->cookie) - (x->cookie < y->cookie);
}

static int compare_inodes(const void *a, const void *b)
{
	const struct watched *const *x = a, *const *y = b;

	return ((*x)->id.inode > (*y)->id.inode) -
	       ((*x)->id.inode < (*y)->id.inode);
}

static void on_socket(const struct diag_socket *s, void *arg)
{
	struct watched *w, **known;
	struct observer *o = arg;
	struct sock_sample now;

	o->dumped++;
	if (o->port && address_port(&s->local) != o->port &&
	    address_port(&s->remote) != o->port)
		return;
	sock_decode(&s->raw, &now);
	known = tfind(s, &o->by_cookie, compare_cookies);
	if (known) {
		w = *known;
		tally_add(&w->interval, &w->last, &now);
		tally_add(&w->total, &w->last, &now);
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

/* Without root, only our own user's processes show their files. */
static void find_owners(struct observer *o)
{
	struct watched key, *wanted = &key, **found;
	glob_t files;

	if (!o->n || glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &files))
		return;
	qsort(o->all, o->n, sizeof(void *), compare_inodes);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *path = files.gl_pathv[i];
		char link[32] = "";

		/* Following the link could hang, on a dead NFS server. */
		if (readlink(path, link, sizeof(link) - 1) < 0 ||
		    strncmp(link, SOCKET_LINK, strlen(SOCKET_LINK)) != 0)
			continue;
		key.id.inode = strtoul(link + strlen(SOCKET_LINK), NULL, 10);
		found = bsearch(&wanted, o->all, o->n, sizeof(void *),
				compare_inodes);
		if (!found)
			continue;
		(*found)->pid = (int)strtol(path + strlen("/proc/"), NULL, 10);
		sysfs_line((*found)->process, sizeof(key.process),
			   "/proc/%d/comm", (*found)->pid);
	}
	globfree(&files);
}

static void describe(json_object *o, const struct watched *w,
		     const struct sock_tally *tally)
{
	json_object *stats = res_new();
	double seconds, out, in;

	tally_report(stats, tally);
	seconds = res_num(stats, "observed_ns") / NSEC_PER_SEC;
	out = ratio(8 * res_num(stats, "fresh_acked_bytes"), seconds);
	in = ratio(8 * res_num(stats, "fresh_arrived_bytes"), seconds);
	res_set_str(o, "local", address_text(&w->id.local).s);
	res_set_str(o, "remote", address_text(&w->id.remote).s);
	res_set_num(o, "pid", w->pid ? (double)w->pid : NAN);
	res_set_str(o, "process", w->pid ? w->process : NULL);
	/* Before accept() and after close(), the kernel names root. */
	res_set_num(o, "uid", w->id.inode ? (double)w->id.uid : NAN);
	res_set_str(o, "congestion", w->id.congestion);
	res_set_num(o, "goodput_bps", fmax(out, in));
	res_set_num(o, "send_bps", out);
	res_set_num(o, "receive_bps", in);
	res_set(o, "socket", stats);
}

static int compare_goodputs(const void *a, const void *b)
{
	double x = fmax(res_num(*(json_object *const *)a, "goodput_bps"), -1);
	double y = fmax(res_num(*(json_object *const *)b, "goodput_bps"), -1);

	return (x < y) - (x > y);
}

static void list_sockets(json_object *to, struct observer *o, bool whole)
{
	json_object *list = res_array(to, "sockets");

	for (size_t i = 0; i < o->n; i++) {
		struct watched *w = o->all[i];

		if (whole || w->interval.samples)
			describe(res_object(list, NULL), w,
				 whole ? &w->total : &w->interval);
		w->interval = (struct sock_tally){};
	}
	json_object_array_sort(list, compare_goodputs);
}

static void report_interval(struct observer *o, u64 elapsed_ns, u64 time_ns)
{
	json_object *interval = res_new();

	res_set_num(interval, "elapsed_seconds",
		    (double)elapsed_ns / NSEC_PER_SEC);
	list_sockets(interval, o, false);
	output_interval(
		interval,
		time_ns == FOREVER ? NAN : (double)elapsed_ns / (double)time_ns,
		render_sockets_interval);
}

static int watch(struct observer *o, u64 start, u64 time_ns)
{
	u64 elapsed = 0, due = output.interval_ns;
	int err = 0;

	while (!err && elapsed < time_ns && !interrupted()) {
		u64 next = elapsed + sock_period_ns(o->dumped);

		wait_until(start + MIN(next, MIN(due, time_ns)), -1);
		o->dumped = 0;
		err = diag_dump(on_socket, o);
		elapsed = now_ns() - start;
		if (elapsed >= due) {
			report_interval(o, elapsed, time_ns);
			due = (elapsed / output.interval_ns + 1) *
			      output.interval_ns;
		}
	}
	if (!err && elapsed < time_ns && time_ns != FOREVER)
		return fail("interrupted");
	return err;
}

int tcp_observe(unsigned int port, u64 time_ns, json_object *result)
{
	struct observer *o = must(calloc(1, sizeof(*o)));
	u64 start = now_ns();
	double seconds;
	int err;

	o->port = port;
	load_read(&o->before, NULL, 0);
	err = diag_dump(on_socket, o) ?: watch(o, start, time_ns);
	load_read(&o->after, NULL, 0);
	seconds = (double)(now_ns() - start) / NSEC_PER_SEC;

	find_owners(o);
	res_set_num(result, "seconds", seconds);
	list_sockets(result, o, true);
	load_report(res_object(result, "load"), &o->before, &o->after, seconds,
		    true);
	if (o->overflowed)
		res_warn(result,
			 "only the first %d connections were watched; choose "
			 "some with --port",
			 SOCKETS_MAX);
	tdestroy(o->by_cookie, free);
	free(o);
	return err;
}
