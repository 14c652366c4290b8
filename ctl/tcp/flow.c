// SPDX-License-Identifier: GPL-2.0
/* Moves the bytes of one connection, one system call at a time. */
#include <sys/sendfile.h>

#include "tcp/worker.h"

#include <linux/errqueue.h>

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

int flow_send(struct worker *w, struct flow *f)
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

int flow_receive(struct worker *w, struct flow *f, u32 events)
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
	if (!n) {
		error_set("the other end closed flow %td", f - set->flows);
		return -EPIPE;
	}
	poke(f->counts.received, f->counts.received + n);
	f->received_part += n;
	whole = f->received_part / size;
	f->received_part %= size;
	return (int)whole;
}
