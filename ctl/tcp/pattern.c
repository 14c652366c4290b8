// SPDX-License-Identifier: GPL-2.0
/* What each side of each pattern does when its socket is ready. */
#include <sys/sendfile.h>

#include "tcp/flowset.h"

#include <linux/errqueue.h>

/* Small writes go out in runs, but short ones, so that flows take turns. */
#define TURN_BYTES (64 << 10)
#define TURN_WRITES 64
/*
 * A reader that empties the queue in one call is woken for each small write,
 * and its ACKs then keep the sender from joining them.
 */
#define SHORT_READ 4096

static int check_errno(const struct worker *w, const struct flow *f)
{
	if (errno == EAGAIN || errno == EINTR)
		return 0;
	return fail("the connection of flow %td broke: %m", f - w->set->flows);
}

/* The payload never changes, so completions are only counted. */
static void reap_zerocopy(struct worker *w, const struct flow *f)
{
	for (;;) {
		u64 control[16];
		struct msghdr msg = {
			.msg_control = control,
			.msg_controllen = sizeof(control),
		};
		struct sock_extended_err *e;
		struct cmsghdr *header;

		if (recvmsg(f->fd, &msg, MSG_ERRQUEUE) < 0)
			return;
		header = CMSG_FIRSTHDR(&msg);
		if (!header)
			return;
		e = (void *)CMSG_DATA(header);
		if (e->ee_origin == SO_EE_ORIGIN_ZEROCOPY &&
		    e->ee_code & SO_EE_CODE_ZEROCOPY_COPIED)
			w->zerocopy_copies += e->ee_data - e->ee_info + 1;
	}
}

static ssize_t write_rest(struct worker *w, const struct flow *f)
{
	const struct flowset *set = w->set;
	const char *rest = (const char *)set->payload + f->sent_part;
	size_t len = set->payload_size - f->sent_part;
	off_t offset = f->sent_part;
	ssize_t n;

	if (set->test.sendfile)
		return sendfile(f->fd, set->payload_fd, &offset, len);
	if (!set->test.zerocopy)
		return send(f->fd, rest, len, MSG_NOSIGNAL);

	n = send(f->fd, rest, len, MSG_NOSIGNAL | MSG_ZEROCOPY);
	/* No more pages may be pinned just now. */
	if (n < 0 && errno == ENOBUFS) {
		n = send(f->fd, rest, len, MSG_NOSIGNAL);
		w->zerocopy_copies += n > 0;
	}
	w->zerocopy_sends += n > 0;
	return n;
}

/* Returns how many messages it completed, or an error. */
static int flow_send(struct worker *w, struct flow *f)
{
	ssize_t n = write_rest(w, f);

	if (n < 0)
		return check_errno(w, f);
	poke(f->counts.sent, f->counts.sent + n);
	f->sent_part += n;
	if (f->sent_part < w->set->payload_size)
		return 0;
	f->sent_part = 0;
	return 1;
}

/* The same. The error is -EPIPE when the other end has closed. */
static int flow_receive(struct worker *w, struct flow *f, u32 events)
{
	const struct flowset *set = w->set;
	u32 size = set->test.size[!set->stack->side], whole;
	ssize_t n;

	if (!(events & ~EPOLLOUT))
		return 0;
	if (events & EPOLLERR && set->test.zerocopy)
		reap_zerocopy(w, f);
	n = recv(f->fd, w->buffer,
		 size <= SHORT_READ ? SHORT_READ : RECEIVE_BUFFER, 0);
	if (n < 0)
		return check_errno(w, f);
	if (!n)
		return fail_with(-EPIPE, "the other end closed flow %td",
				 f - set->flows);
	poke(f->counts.received, f->counts.received + n);
	f->received_part += n;
	whole = f->received_part / size;
	f->received_part %= size;
	return (int)whole;
}

static bool is_over(const struct worker *w)
{
	return peek(w->set->phase) == PHASE_OVER;
}

/* When @endless, a message stays pending until the test is over. */
static int send_pending(struct worker *w, struct flow *f, bool endless)
{
	u64 until = f->counts.sent + TURN_BYTES;

	for (int i = 0; f->pending && i < TURN_WRITES && f->counts.sent < until;
	     i++) {
		int done = flow_send(w, f);

		if (done <= 0)
			return done;
		if (!endless || is_over(w))
			poke(f->pending, f->pending - 1);
	}
	return 0;
}

static int source_start(struct worker *w, struct flow *f)
{
	poke(f->pending, 1);
	return 0;
}

static int stream_step(struct worker *w, struct flow *f, u32 events)
{
	int n = flow_receive(w, f, events);

	if (n < 0)
		return n;
	return events & EPOLLOUT ? send_pending(w, f, true) : 0;
}

static int ask_start(struct worker *w, struct flow *f)
{
	u64 burst = w->set->test.burst, now = now_ns();

	for (u64 i = 0; i < burst; i++)
		f->asked_ns[i] = now;
	poke(f->unanswered, burst);
	poke(f->pending, burst);
	return 0;
}

/* Times the oldest request, and hands its place in the ring to the next. */
static void complete(struct worker *w, struct flow *f, u64 now)
{
	if (peek(w->set->phase) == PHASE_WINDOW)
		wr_hist_add(&w->latency, now - f->asked_ns[f->oldest]);
	poke(f->counts.transactions, f->counts.transactions + 1);
	f->asked_ns[f->oldest] = now;
	if (++f->oldest == w->set->test.burst)
		f->oldest = 0;
}

static int ask_step(struct worker *w, struct flow *f, u32 events)
{
	int answers = flow_receive(w, f, events);
	u64 now = answers > 0 ? now_ns() : 0;

	if (answers < 0)
		return answers;
	if ((u64)answers > f->unanswered)
		return fail("the other end answered more than was asked");
	while (answers--) {
		complete(w, f, now);
		if (is_over(w))
			poke(f->unanswered, f->unanswered - 1);
		else
			poke(f->pending, f->pending + 1);
	}
	return send_pending(w, f, false);
}

static int answer_step(struct worker *w, struct flow *f, u32 events)
{
	int requests = flow_receive(w, f, events);

	if (requests < 0)
		return requests;
	poke(f->counts.transactions, f->counts.transactions + requests);
	poke(f->pending, f->pending + requests);
	return send_pending(w, f, false);
}

static void hang_up(struct worker *w, struct flow *f)
{
	meter_note_socket(w->set, f);
	close(f->fd);
	f->fd = -1;
	f->watched = 0;
	f->sent_part = 0;
	f->received_part = 0;
	poke(f->pending, 0);
}

static int call_start(struct worker *w, struct flow *f)
{
	const struct flowset *set = w->set;
	int fd;

	ask_start(w, f);
	fd = flowset_dial(set, stack_socket_inside(set->stack, &set->test));
	f->fd = MAX(fd, -1);
	f->owes_key = *set->key.text;
	return MIN(fd, 0);
}

/* The far end closes first, so that TIME_WAIT never uses up our ports. */
static int call_step(struct worker *w, struct flow *f, u32 events)
{
	int answers = flow_receive(w, f, events);

	if (answers == -EPIPE && !f->unanswered) {
		hang_up(w, f);
		return is_over(w) ? 0 : call_start(w, f);
	}
	if (answers < 0)
		return answers;
	if (answers && f->unanswered) {
		complete(w, f, now_ns());
		poke(f->unanswered, 0);
	}
	/* It leaves in one segment with the request. */
	if (f->owes_key && send(f->fd, w->set->key.text, DATA_KEY_LEN,
				MSG_MORE | MSG_NOSIGNAL) < 0)
		return errno == EAGAIN || errno == EINTR ?
			       0 :
			       fail("cannot connect: %m");
	f->owes_key = false;
	return send_pending(w, f, false);
}

static int rest(struct worker *w, struct flow *f)
{
	f->next_idle = w->idle;
	w->idle = f;
	return 0;
}

static int pick_up(struct worker *w)
{
	while (w->backlog && w->idle) {
		struct flow *f = w->idle;

		f->fd = flowset_take_connection(w->set);
		/* Only epoll's edges need the queue emptied, and a vain try costs a socket. */
		w->backlog = f->fd >= 0 && w->epoll >= 0;
		if (f->fd < 0)
			return errno == EAGAIN ? 0 : fail("cannot accept: %m");
		w->idle = f->next_idle;
		if (worker_watch(w, f))
			return ERR_FAILED;
	}
	return 0;
}

/* One broken connection is for the caller to report. */
static int take_call_step(struct worker *w, struct flow *f, u32 events)
{
	u64 sent = f ? f->counts.sent : 0;

	if (!f) {
		w->backlog = true;
	} else if (answer_step(w, f, events) ||
		   (f->counts.sent != sent && !f->pending)) {
		hang_up(w, f);
		rest(w, f);
	}
	return pick_up(w);
}

const struct role *role_of(const struct tcp_test *test, enum side side)
{
	static const struct role roles[][2] = {
		[PATTERN_STREAM] = { { source_start, stream_step, true },
				     { NULL, stream_step, true } },
		[PATTERN_REVERSE] = { { NULL, stream_step, true },
				      { source_start, stream_step, true } },
		[PATTERN_DUPLEX] = { { source_start, stream_step },
				     { source_start, stream_step } },
		[PATTERN_RR] = { { ask_start, ask_step, true },
				 { NULL, answer_step, true } },
		[PATTERN_CRR] = { { call_start, call_step, true },
				  { rest, take_call_step, true } },
	};

	return &roles[test->pattern][side];
}
