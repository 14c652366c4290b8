// SPDX-License-Identifier: GPL-2.0
/* Reaching the module, and the requests that build and drive a run. */
#include <linux/genetlink.h>
#include <wirerate/version.h>

#include "sys/module.h"
#include "sys/port.h"

int module_talk(struct module *m, nl_reply_fn *fn, void *arg)
{
	int err = nl_talk(m->nl, fn, arg);

	if (err == -EPERM)
		error_set(
			"not permitted: this needs root, or CAP_NET_ADMIN and CAP_NET_RAW outside any user namespace; try sudo");
	else if (err)
		error_set("%s",
			  *m->nl->reason ? m->nl->reason : strerror(-err));
	return err;
}

static int check_version(const struct genl_family *family)
{
	char release[32] = "unknown";

	if (family->version == WIRERATE_FAMILY_VERSION)
		return 0;
	sysfs_line(release, sizeof(release), "/sys/module/wirerate/version");
	return fail(
		"the wirerate module that is loaded (%s) speaks version %u, and this program version %d; "
		"install the module of wirerate " WIRERATE_VERSION
		", then run 'sudo rmmod wirerate' and 'sudo modprobe wirerate'",
		release, family->version, WIRERATE_FAMILY_VERSION);
}

static int find_family(struct module *m, bool may_load)
{
	int err = nl_family(m->nl, WIRERATE_FAMILY_NAME, &m->family);

	if (err == -ENOENT && may_load) {
		err = modprobe();
		if (err)
			return err;
		err = nl_family(m->nl, WIRERATE_FAMILY_NAME, &m->family);
	}
	if (err)
		return fail(
			"the wirerate module is not loaded; try 'sudo modprobe wirerate', or insmod wirerate.ko");
	return check_version(&m->family);
}

int module_open(struct module *m, bool to_run)
{
	int err;

	if (m->nl)
		return 0;
	m->nl = nl_open(NETLINK_GENERIC);
	if (m->nl->err)
		err = fail("cannot open a netlink socket: %m");
	else
		err = find_family(m, to_run);
	/* No run has the id 0, so this only tries the permission. */
	if (!err && to_run &&
	    module_run_stop(m, 0, WIRERATE_PART_SENDERS) == -EPERM)
		err = -EPERM;
	if (!err && to_run) {
		m->events = nl_open(NETLINK_GENERIC);
		if (m->events->err ||
		    mnl_socket_setsockopt(m->events->socket,
					  NETLINK_ADD_MEMBERSHIP,
					  &m->family.group, sizeof(u32)))
			err = fail("cannot follow the module's events: %m");
	}
	if (err)
		module_close(m);
	return err;
}

/* Closing the socket ends our run. */
void module_close(struct module *m)
{
	nl_close(m->nl);
	nl_close(m->events);
	*m = (struct module){};
}

int module_events_fd(const struct module *m)
{
	return m->events ? mnl_socket_get_fd(m->events->socket) : -1;
}

void module_events_clear(struct module *m)
{
	while (m->events &&
	       recv(module_events_fd(m), NULL, 0, MSG_DONTWAIT) >= 0)
		;
}

static void begin(struct module *m, u8 command, u32 run)
{
	nl_begin_genl(m->nl, &m->family, command, 0);
	nl_put_u32(m->nl, WIRERATE_A_RUN_ID, run);
}

static void put_some32(struct nl *nl, u16 type, u32 value)
{
	if (value)
		nl_put_u32(nl, type, value);
}

static void put_some64(struct nl *nl, u16 type, u64 value)
{
	if (value)
		nl_put_u64(nl, type, value);
}

static void put_flag(struct nl *nl, u16 type, bool set)
{
	if (set)
		nl_put(nl, type, "", 0);
}

int module_run_start(struct module *m)
{
	begin(m, WIRERATE_CMD_RUN_START, m->run);
	return module_talk(m, NULL, NULL);
}

int module_run_stop(struct module *m, u32 run, enum wirerate_part part)
{
	begin(m, WIRERATE_CMD_RUN_STOP, run);
	put_some32(m->nl, WIRERATE_A_RUN_PART, part);
	return module_talk(m, NULL, NULL);
}

static void on_run_new(const struct nlmsghdr *reply, void *id)
{
	nl_copy(id, sizeof(u32),
		nl_attr(reply, GENL_HDRLEN, WIRERATE_A_RUN_ID));
}

int module_run_new(struct module *m, u64 time_ns, size_t frames, size_t bytes,
		   bool keep_going)
{
	nl_begin_genl(m->nl, &m->family, WIRERATE_CMD_RUN_NEW, 0);
	put_some64(m->nl, WIRERATE_A_RUN_TIME_NS,
		   time_ns == FOREVER ? 0 : time_ns);
	put_some32(m->nl, WIRERATE_A_RUN_FRAMES, frames);
	put_some32(m->nl, WIRERATE_A_RUN_BYTES, bytes);
	put_flag(m->nl, WIRERATE_A_RUN_KEEP_GOING, keep_going);
	return module_talk(m, on_run_new, &m->run);
}

static int frames_add(struct module *m, const struct frameset *frameset)
{
	const struct set_frame *f = frameset->frames,
			       *end = f + frameset->nr_frames;
	const size_t wrapping = 32;
	int err = 0;

	while (!err && f < end) {
		begin(m, WIRERATE_CMD_FRAMES_ADD, m->run);
		for (; f < end && nl_room(m->nl) >= f->len + wrapping; f++) {
			struct nlattr *nest =
				nl_nest_begin(m->nl, WIRERATE_A_RUN_FRAME);

			nl_put(m->nl, WIRERATE_A_FRAME_DATA,
			       frameset->bytes + f->offset, f->len);
			put_some64(m->nl, WIRERATE_A_FRAME_GAP_NS, f->gap_ns);
			nl_nest_end(m->nl, nest);
		}
		err = module_talk(m, NULL, NULL);
	}
	return err;
}

static void put_layout(struct nl *nl, const struct layout *l, u32 stream)
{
	struct nlattr *nest;

	if (l->stamped) {
		nest = nl_nest_begin(nl, WIRERATE_A_SENDER_STAMP);
		nl_put_u32(nl, WIRERATE_A_STAMP_STREAM, stream);
		put_some32(nl, WIRERATE_A_STAMP_STREAM_OFFSET,
			   l->stream_offset);
		nl_put_u32(nl, WIRERATE_A_STAMP_SEQ_OFFSET, l->seq_offset);
		nl_put_u32(nl, WIRERATE_A_STAMP_TIME_OFFSET, l->time_offset);
		/* pktgen counts from 1. */
		put_some32(nl, WIRERATE_A_STAMP_FIRST_SEQ, l->pktgen);
		put_flag(nl, WIRERATE_A_STAMP_PKTGEN, l->pktgen);
		nl_nest_end(nl, nest);
	}
	for (unsigned int i = 0; i < l->nr_checksums; i++) {
		nest = nl_nest_begin(nl, WIRERATE_A_SENDER_CHECKSUM);
		nl_put_u32(nl, WIRERATE_A_CHECKSUM_OFFSET,
			   l->checksum[i].offset);
		put_flag(nl, WIRERATE_A_CHECKSUM_NONZERO,
			 l->checksum[i].nonzero);
		nl_nest_end(nl, nest);
	}
	for (const struct frame_field *f = l->field;
	     f < l->field + l->nr_fields; f++) {
		nest = nl_nest_begin(nl, WIRERATE_A_SENDER_FIELD);
		nl_put_u32(nl, WIRERATE_A_FIELD_OFFSET, f->offset);
		nl_put_u32(nl, WIRERATE_A_FIELD_WIDTH, f->width);
		nl_put_u64(nl, WIRERATE_A_FIELD_FIRST, f->first);
		nl_put_u64(nl, WIRERATE_A_FIELD_STEP, f->step);
		nl_put_u64(nl, WIRERATE_A_FIELD_STEPS, f->steps);
		put_flag(nl, WIRERATE_A_FIELD_RANDOM, f->random);
		nl_put_u32(nl, WIRERATE_A_FIELD_DRAW, f->draw);
		nl_put_u32(nl, WIRERATE_A_FIELD_CHECKSUMS, f->checksums);
		nl_nest_end(nl, nest);
	}
}

int module_sender_add(struct module *m, const struct module_sender *s)
{
	int err = s->frameset.lent ? 0 : frames_add(m, &s->frameset);
	struct nl *nl = m->nl;

	if (err)
		return err;
	begin(m, WIRERATE_CMD_SENDER_ADD, m->run);
	nl_put_u32(nl, WIRERATE_A_SENDER_IFINDEX, s->ifindex);
	nl_put_u32(nl, WIRERATE_A_SENDER_FIRST_FRAME,
		   s->frameset.others_frames);
	nl_put_u32(nl, WIRERATE_A_SENDER_FRAMES, s->frameset.nr_frames);
	put_some32(nl, WIRERATE_A_SENDER_ENGINE, s->engine);
	put_some32(nl, WIRERATE_A_SENDER_TIMING, s->timing);
	put_some32(nl, WIRERATE_A_SENDER_BURST, s->burst);
	put_some32(nl, WIRERATE_A_SENDER_FLOW_LENGTH, s->flow_length);
	put_some32(nl, WIRERATE_A_SENDER_SLOTS, s->slots);
	put_some32(nl, WIRERATE_A_SENDER_DELAY_NS, s->delay_ns);
	put_some64(nl, WIRERATE_A_SENDER_COUNT, s->count);
	put_some64(nl, WIRERATE_A_SENDER_MILLIPPS, s->millipps);
	put_some64(nl, WIRERATE_A_SENDER_BPS, s->bps);
	put_some64(nl, WIRERATE_A_SENDER_FINAL_RATE, s->final_rate);
	put_some64(nl, WIRERATE_A_SENDER_SEED, s->seed);
	put_some64(nl, WIRERATE_A_SENDER_CATCH_UP_NS, s->catch_up_ns);
	put_flag(nl, WIRERATE_A_SENDER_SHADOW, s->shadow);
	put_layout(nl, &s->layout, s->stream);
	for (unsigned int i = 0; i < s->nr_workers; i++) {
		struct nlattr *nest =
			nl_nest_begin(nl, WIRERATE_A_SENDER_WORKER);

		nl_put_u32(nl, WIRERATE_A_WORKER_CPU, s->worker[i].cpu);
		nl_put_u32(nl, WIRERATE_A_WORKER_QUEUE, s->worker[i].queue);
		nl_nest_end(nl, nest);
	}
	return module_talk(m, NULL, NULL);
}

int module_receiver_add(struct module *m, const struct module_receiver *rx)
{
	const struct wr_reference *ref = rx->reference;
	const u32 piece = NL_BUFFER / 2;
	int err;

	begin(m, WIRERATE_CMD_RECEIVER_ADD, m->run);
	nl_put_u32(m->nl, WIRERATE_A_RECEIVER_IFINDEX, rx->ifindex);
	put_some32(m->nl, WIRERATE_A_RECEIVER_TRACKS, rx->tracks);
	put_some32(m->nl, WIRERATE_A_RECEIVER_STEERING, rx->steering);
	put_some32(m->nl, WIRERATE_A_RECEIVER_CPU, rx->cpu);
	nl_put_u32(m->nl, WIRERATE_A_RECEIVER_FIRST_STREAM, ref->first_id);
	nl_put_u32(m->nl, WIRERATE_A_RECEIVER_STREAMS, ref->nr_ids);
	nl_put_u32(m->nl, WIRERATE_A_RECEIVER_REFERENCE_BYTES, ref->size);
	if (rx->last_mac) {
		nl_put_u64(m->nl, WIRERATE_A_RECEIVER_FIRST_MAC, rx->first_mac);
		nl_put_u64(m->nl, WIRERATE_A_RECEIVER_LAST_MAC, rx->last_mac);
	}
	err = module_talk(m, NULL, NULL);
	for (u32 at = 0; !err && at < ref->size; at += piece) {
		begin(m, WIRERATE_CMD_REFERENCE_ADD, m->run);
		nl_put_u32(m->nl, WIRERATE_A_RECEIVER_REFERENCE_AT, at);
		nl_put(m->nl, WIRERATE_A_RECEIVER_REFERENCE,
		       (const u8 *)(ref + 1) + at, MIN(piece, ref->size - at));
		err = module_talk(m, NULL, NULL);
	}
	return err;
}

void module_redirect(int ifindex, u64 mac, u64 new_mac)
{
	struct module m = {};

	if (module_open(&m, false))
		return;
	nl_begin_genl(m.nl, &m.family, WIRERATE_CMD_REDIRECT, 0);
	nl_put_u32(m.nl, WIRERATE_A_SENDER_IFINDEX, ifindex);
	nl_put_u64(m.nl, WIRERATE_A_SENDER_DST_MAC, mac);
	nl_put_u64(m.nl, WIRERATE_A_SENDER_NEW_DST_MAC, new_mac);
	module_talk(&m, NULL, NULL);
	module_close(&m);
}
