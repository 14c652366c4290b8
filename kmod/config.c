// SPDX-License-Identifier: GPL-2.0
/*
 * Turns requests into configuration. The policies have checked each attribute
 * by itself; here they are checked against each other. A refused request
 * changes nothing.
 */
#include <linux/etherdevice.h>
#include <linux/if_vlan.h>
#include <linux/overflow.h>

#include "netlink.h"
#include "rx.h"
#include "rxq/rxq.h"
#include "sender.h"

#define WR_DEFAULT_SLOTS 1024
#define WR_DEFAULT_TRACKS 1024

#define wr_for_each_attr(attr, type, info)                \
	for (attr = wr_next_attr(info, NULL, type); attr; \
	     attr = wr_next_attr(info, attr, type))

#define wr_refuse(extack, attr, why)                    \
	({                                              \
		NL_SET_ERR_MSG_ATTR(extack, attr, why); \
		-EINVAL;                                \
	})

/* The request's next attribute of @type, after @after or from the start. */
static const struct nlattr *wr_next_attr(const struct genl_info *info,
					 const struct nlattr *after, int type)
{
	const void *start = nlmsg_attrdata(info->nlhdr, GENL_HDRLEN);
	const void *end = start + nlmsg_attrlen(info->nlhdr, GENL_HDRLEN);

	if (after)
		start = (const void *)after + NLA_ALIGN(after->nla_len);
	return nla_find(start, end - start, type);
}

/* Splits a nest, and requires the attributes from 1 to @required. */
static int wr_nest_parse(struct nlattr **tb, int max, int required,
			 const struct nlattr *nest,
			 struct netlink_ext_ack *extack)
{
	int err = nla_parse_nested(tb, max, nest, NULL, extack);

	for (int type = 1; !err && type <= required; type++)
		if (NL_REQ_ATTR_CHECK(extack, nest, tb, type))
			err = -EINVAL;
	return err;
}

static int wr_frameset_append(struct wr_frameset *frameset,
			      const struct nlattr *nest,
			      struct netlink_ext_ack *extack)
{
	struct nlattr *tb[WIRERATE_A_FRAME_MAX + 1];
	struct wr_frame *frame;
	u32 len;

	if (wr_nest_parse(tb, WIRERATE_A_FRAME_MAX, WIRERATE_A_FRAME_DATA, nest,
			  extack))
		return -EINVAL;
	len = nla_len(tb[WIRERATE_A_FRAME_DATA]);
	if (frameset->nr_frames == frameset->max_frames ||
	    len > frameset->max_bytes - frameset->nr_bytes)
		return wr_refuse(extack, nest, "more than run-new announced");

	frame = &frameset->frames[frameset->nr_frames++];
	frame->offset = frameset->nr_bytes;
	frame->len = len;
	frame->gap_ns = wr_u64(tb[WIRERATE_A_FRAME_GAP_NS], 0);
	memcpy(frameset->bytes + frame->offset,
	       nla_data(tb[WIRERATE_A_FRAME_DATA]), len);
	frameset->nr_bytes += len;
	return 0;
}

int wr_config_frames(struct wr_run *run, struct genl_info *info)
{
	const struct nlattr *attr;
	struct wr_frameset frameset;
	int err;

	mutex_lock(&wr_lock);
	frameset = run->frameset;
	err = wr_run_check_open(run, info->extack);
	wr_for_each_attr(attr, WIRERATE_A_RUN_FRAME, info)
		err = err ?: wr_frameset_append(&frameset, attr, info->extack);
	if (!err)
		run->frameset = frameset;
	mutex_unlock(&wr_lock);
	return err;
}

static int wr_config_templates(struct wr_sender *sender, struct genl_info *info)
{
	u32 first = wr_u32(info->attrs[WIRERATE_A_SENDER_FIRST_FRAME], 0);
	struct wr_layout *l = &sender->config.layout;
	struct wr_port *port = &sender->port;
	struct wr_frameset frameset;
	u32 n;

	/* Frames that are in the set never change, so a snapshot will do. */
	mutex_lock(&wr_lock);
	frameset = port->run->frameset;
	mutex_unlock(&wr_lock);

	n = wr_u32(info->attrs[WIRERATE_A_SENDER_FRAMES],
		   frameset.nr_frames - first);
	if (first >= frameset.nr_frames || n > frameset.nr_frames - first)
		return wr_refuse(info->extack,
				 info->attrs[WIRERATE_A_SENDER_FRAMES],
				 "the run has no such frames");
	l->bytes = frameset.bytes;
	l->first = frameset.frames + first;
	l->end = l->first + n;
	l->nr_frames = n;
	sender->config.ifindex = port->dev->ifindex;
	sender->config.dst_mac = ether_addr_to_u64(l->bytes + l->first->offset);
	l->min_len = U32_MAX;
	for (const struct wr_frame *f = l->first; f < l->end; f++) {
		const struct ethhdr *eth = (void *)(frameset.bytes + f->offset);
		/* As for any packet socket, one tag is allowed on top. */
		u32 tag = eth_type_vlan(eth->h_proto) ? VLAN_HLEN : 0;

		l->nr_bytes += f->len;
		l->min_len = min(l->min_len, f->len);
		l->max_len = max(l->max_len, f->len);
		port->min_mtu = max(port->min_mtu, f->len - ETH_HLEN - tag);
		cond_resched();
	}
	return 0;
}

/* A patch may not touch the type, which decides how a driver reads the rest. */
static int wr_check_patch(const struct wr_layout *l, const struct nlattr *attr,
			  u32 width, struct netlink_ext_ack *extack)
{
	u32 offset = nla_get_u32(attr);

	if ((offset | width) & 1)
		return wr_refuse(extack, attr, "offsets and widths are even");
	if (offset + width > l->min_len)
		return wr_refuse(extack, attr, "outside the shortest frame");
	if (offset < ETH_HLEN && offset + width > 2 * ETH_ALEN)
		return wr_refuse(extack, attr, "over the Ethernet type");
	return 0;
}

static int wr_config_stamp(struct wr_sender *sender, const struct nlattr *nest,
			   struct netlink_ext_ack *extack)
{
	struct nlattr *tb[WIRERATE_A_STAMP_MAX + 1];
	struct wr_layout *l = &sender->config.layout;

	if (wr_nest_parse(tb, WIRERATE_A_STAMP_MAX, 0, nest, extack) ||
	    NL_REQ_ATTR_CHECK(extack, nest, tb, WIRERATE_A_STAMP_SEQ_OFFSET) ||
	    NL_REQ_ATTR_CHECK(extack, nest, tb, WIRERATE_A_STAMP_TIME_OFFSET))
		return -EINVAL;
	l->stamped = true;
	l->pktgen = tb[WIRERATE_A_STAMP_PKTGEN];
	l->stream = wr_u32(tb[WIRERATE_A_STAMP_STREAM], 0);
	l->first_seq = wr_u32(tb[WIRERATE_A_STAMP_FIRST_SEQ], 0);
	l->stream_offset = wr_u32(tb[WIRERATE_A_STAMP_STREAM_OFFSET], 0);
	l->seq_offset = nla_get_u32(tb[WIRERATE_A_STAMP_SEQ_OFFSET]);
	/* This is the fraction; pktgen's seconds come just before. */
	l->time_offset = nla_get_u32(tb[WIRERATE_A_STAMP_TIME_OFFSET]) +
			 (l->pktgen ? 4 : 0);

	if (!l->pktgen &&
	    (NL_REQ_ATTR_CHECK(extack, nest, tb,
			       WIRERATE_A_STAMP_STREAM_OFFSET) ||
	     wr_check_patch(l, tb[WIRERATE_A_STAMP_STREAM_OFFSET], 2, extack)))
		return -EINVAL;
	return wr_check_patch(l, tb[WIRERATE_A_STAMP_SEQ_OFFSET], 4, extack) ?:
		       wr_check_patch(l, tb[WIRERATE_A_STAMP_TIME_OFFSET],
				      l->pktgen ? 8 : 4, extack);
}

static int wr_config_checksum(struct wr_sender *sender,
			      const struct nlattr *nest,
			      struct netlink_ext_ack *extack)
{
	struct nlattr *tb[WIRERATE_A_CHECKSUM_MAX + 1];
	struct wr_layout *l = &sender->config.layout;
	struct wr_checksum *checksum;

	if (l->nr_checksums == WIRERATE_MAX_CHECKSUMS)
		return wr_refuse(extack, nest, "too many checksums");
	if (wr_nest_parse(tb, WIRERATE_A_CHECKSUM_MAX,
			  WIRERATE_A_CHECKSUM_OFFSET, nest, extack))
		return -EINVAL;
	checksum = &l->checksum[l->nr_checksums++];
	checksum->offset = nla_get_u32(tb[WIRERATE_A_CHECKSUM_OFFSET]);
	checksum->nonzero = tb[WIRERATE_A_CHECKSUM_NONZERO];
	return wr_check_patch(l, tb[WIRERATE_A_CHECKSUM_OFFSET], 2, extack);
}

static int wr_config_field(struct wr_sender *sender, const struct nlattr *nest,
			   struct netlink_ext_ack *extack)
{
	struct nlattr *tb[WIRERATE_A_FIELD_MAX + 1];
	struct wr_layout *l = &sender->config.layout;
	struct wr_field *f = &l->field[l->nr_fields];
	u32 offset, width, shift;
	u64 steps, mask;

	if (l->nr_fields == WIRERATE_MAX_FIELDS)
		return wr_refuse(extack, nest, "too many fields");
	if (wr_nest_parse(tb, WIRERATE_A_FIELD_MAX, WIRERATE_A_FIELD_WIDTH,
			  nest, extack))
		return -EINVAL;
	offset = nla_get_u32(tb[WIRERATE_A_FIELD_OFFSET]);
	width = nla_get_u32(tb[WIRERATE_A_FIELD_WIDTH]);
	if (wr_check_patch(l, tb[WIRERATE_A_FIELD_OFFSET], width, extack))
		return -EINVAL;

	f->first = wr_u64(tb[WIRERATE_A_FIELD_FIRST], 0);
	f->step = wr_u64(tb[WIRERATE_A_FIELD_STEP], 1);
	steps = wr_u64(tb[WIRERATE_A_FIELD_STEPS], 0);
	mask = U64_MAX >> (64 - 8 * width);
	if (check_mul_overflow(f->step, steps, &f->last) ||
	    check_add_overflow(f->first, f->last, &f->last) || f->last > mask)
		return wr_refuse(extack, nest, "the values overflow the field");
	f->values = steps + 1;
	f->random = tb[WIRERATE_A_FIELD_RANDOM];
	f->draw = wr_u32(tb[WIRERATE_A_FIELD_DRAW], l->nr_fields);
	f->checksums = wr_u32(tb[WIRERATE_A_FIELD_CHECKSUMS], 0);
	if (f->checksums >> l->nr_checksums)
		return wr_refuse(extack, tb[WIRERATE_A_FIELD_CHECKSUMS],
				 "the sender has no such checksum");

	f->window = min(offset, round_down(l->min_len, 2) - 8);
	shift = 8 * (f->window + 8 - offset - width);
	f->first <<= shift;
	f->step <<= shift;
	f->last <<= shift;
	f->keep = cpu_to_be64(~(mask << shift));
	l->nr_fields++;
	return 0;
}

/* The thread is ours, but the caller's cpuset is to bind it. */
static int wr_check_cpu(const struct nlattr *attr,
			struct netlink_ext_ack *extack)
{
	u32 cpu = wr_u32(attr, 0);

	if (cpu < nr_cpu_ids && cpu_online(cpu) &&
	    cpumask_test_cpu(cpu, current->cpus_ptr))
		return 0;
	return wr_refuse(extack, attr, "not a CPU on which the caller may run");
}

static int wr_config_worker(struct wr_sender *sender, const struct nlattr *nest,
			    struct netlink_ext_ack *extack)
{
	struct nlattr *tb[WIRERATE_A_WORKER_MAX + 1];

	if (wr_nest_parse(tb, WIRERATE_A_WORKER_MAX, WIRERATE_A_WORKER_CPU,
			  nest, extack) ||
	    wr_check_cpu(tb[WIRERATE_A_WORKER_CPU], extack))
		return -EINVAL;
	return wr_sender_place(sender, nla_get_u32(tb[WIRERATE_A_WORKER_CPU]),
			       wr_u32(tb[WIRERATE_A_WORKER_QUEUE], 0));
}

static int wr_config_timing(struct wr_sender *sender, struct genl_info *info)
{
	const struct nlattr *millipps = info->attrs[WIRERATE_A_SENDER_MILLIPPS];
	const struct nlattr *ramp = info->attrs[WIRERATE_A_SENDER_FINAL_RATE];
	const struct nlattr *kind = info->attrs[WIRERATE_A_SENDER_TIMING];
	const struct nlattr *bps = info->attrs[WIRERATE_A_SENDER_BPS];
	struct wr_timing *t = &sender->config.timing;
	struct wr_schedule *s = &t->schedule;
	u64 rate, final, scale = WR_FRAME_COST;

	t->kind = wr_u32(kind, WIRERATE_TIMING_CONSTANT);
	t->burst = wr_u32(info->attrs[WIRERATE_A_SENDER_BURST], 1);
	t->frame_cost = WR_FRAME_COST;
	t->catch_up_ns = wr_u64(info->attrs[WIRERATE_A_SENDER_CATCH_UP_NS],
				WR_CATCH_UP_NS);
	t->delay_ns = wr_u32(info->attrs[WIRERATE_A_SENDER_DELAY_NS], 0);
	rate = wr_u64(bps ?: millipps, 0);
	final = wr_u64(ramp, rate);
	s->ramp_ns = sender->port.run->time_ns;

	if (bps && millipps)
		return wr_refuse(info->extack, bps, "two rates");
	if (ramp &&
	    (!rate || s->ramp_ns == U64_MAX || (bps && final > WR_MAX_BPS)))
		return wr_refuse(info->extack, ramp,
				 "a ramp needs a time and two valid rates");
	if (t->kind == WIRERATE_TIMING_POISSON && !rate)
		return wr_refuse(info->extack, kind, "this needs a rate");
	if (t->kind == WIRERATE_TIMING_RECORDED) {
		if (rate || t->burst > 1 || sender->nr_streams > 1)
			return wr_refuse(
				info->extack, kind,
				"this takes one worker, and no rate or burst");
		/* A nanosecond of gap costs one credit. */
		s->rate = WR_PERIOD_NS;
		s->final_rate = WR_PERIOD_NS;
		return 0;
	}
	if (bps) {
		scale = WR_BIT_COST * (WR_PERIOD_NS / NSEC_PER_SEC);
		t->byte_cost = 8 * WR_BIT_COST;
		t->frame_cost = (WR_FCS_LEN + WR_GAP_LEN) * t->byte_cost;
	}
	s->rate = rate * scale;
	s->final_rate = final * scale;
	return 0;
}

static int wr_config_parts(struct wr_sender *sender, struct genl_info *info)
{
	struct wr_sender_config *config = &sender->config;
	struct netlink_ext_ack *extack = info->extack;
	struct nlattr **tb = info->attrs;
	const struct nlattr *attr;
	int err = 0;

	config->engine = wr_u32(tb[WIRERATE_A_SENDER_ENGINE], 0);
	config->count = wr_u64(tb[WIRERATE_A_SENDER_COUNT], U64_MAX);
	config->slots = wr_u32(tb[WIRERATE_A_SENDER_SLOTS], WR_DEFAULT_SLOTS);
	config->layout.seed = wr_u64(tb[WIRERATE_A_SENDER_SEED], 0);
	config->layout.flow_length =
		wr_u32(tb[WIRERATE_A_SENDER_FLOW_LENGTH], 1);

	attr = tb[WIRERATE_A_SENDER_STAMP];
	if (attr)
		err = wr_config_stamp(sender, attr, extack);
	wr_for_each_attr(attr, WIRERATE_A_SENDER_CHECKSUM, info)
		err = err ?: wr_config_checksum(sender, attr, extack);
	wr_for_each_attr(attr, WIRERATE_A_SENDER_FIELD, info)
		err = err ?: wr_config_field(sender, attr, extack);
	wr_for_each_attr(attr, WIRERATE_A_SENDER_WORKER, info)
		err = err ?: wr_config_worker(sender, attr, extack);

	if (!err && (u16)config->layout.stream + sender->nr_streams > BIT(16))
		return wr_refuse(extack, tb[WIRERATE_A_SENDER_STAMP],
				 "the stream ids must share their top 8 bits");
	return err;
}

int wr_config_sender(struct wr_run *run, struct genl_info *info)
{
	bool shadow = info->attrs[WIRERATE_A_SENDER_SHADOW];
	const struct nlattr *attr;
	struct wr_sender *sender;
	u32 workers = 0;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, WIRERATE_A_SENDER_IFINDEX) ||
	    GENL_REQ_ATTR_CHECK(info, WIRERATE_A_SENDER_WORKER))
		return -EINVAL;
	wr_for_each_attr(attr, WIRERATE_A_SENDER_WORKER, info)
		if (++workers > WIRERATE_MAX_STREAMS)
			return wr_refuse(info->extack, attr,
					 "too many workers");

	sender = wr_sender_alloc(workers);
	if (!sender)
		return -ENOMEM;
	err = wr_port_get(&sender->port, run,
			  info->attrs[WIRERATE_A_SENDER_IFINDEX], info->extack);
	err = err ?: wr_config_templates(sender, info);
	err = err ?: wr_config_parts(sender, info);
	err = err ?: wr_config_timing(sender, info);
	if (!err)
		err = shadow ? wr_shadows_add(sender, info->extack) :
			       wr_sender_add(sender, info->extack);
	if (err || shadow)
		wr_sender_free(sender);
	return err;
}

int wr_config_receiver(struct wr_run *run, struct genl_info *info)
{
	struct nlattr **tb = info->attrs;
	const struct nlattr *cpu = tb[WIRERATE_A_RECEIVER_CPU];
	u32 steering = wr_u32(tb[WIRERATE_A_RECEIVER_STEERING], 0);
	struct wr_rx *rx;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, WIRERATE_A_RECEIVER_IFINDEX))
		return -EINVAL;
	rx = wr_rx_alloc(
		run, wr_u32(tb[WIRERATE_A_RECEIVER_TRACKS], WR_DEFAULT_TRACKS),
		wr_u32(tb[WIRERATE_A_RECEIVER_REFERENCE_BYTES], 0),
		info->extack);
	if (!rx)
		return -ENOMEM;
	rx->first_mac = wr_u64(tb[WIRERATE_A_RECEIVER_FIRST_MAC], U64_MAX);
	rx->last_mac = wr_u64(tb[WIRERATE_A_RECEIVER_LAST_MAC], rx->first_mac);
	rx->reference->first_id =
		wr_u32(tb[WIRERATE_A_RECEIVER_FIRST_STREAM], 0);
	rx->reference->nr_ids = wr_u32(tb[WIRERATE_A_RECEIVER_STREAMS], 0);

	if (rx->first_mac > rx->last_mac)
		err = wr_refuse(info->extack, tb[WIRERATE_A_RECEIVER_LAST_MAC],
				"this needs a first-mac that is no higher");
	else
		err = wr_port_get(&rx->port, run,
				  tb[WIRERATE_A_RECEIVER_IFINDEX],
				  info->extack);
	if (!err && steering)
		err = wr_check_cpu(cpu, info->extack) ?:
			      wr_rxq_new(rx, steering, wr_u32(cpu, 0),
					 info->extack);
	err = err ?: wr_rx_add(rx, info->extack);
	if (err)
		wr_rx_free(rx);
	return err;
}

/* The bytes need no checking here, since the receiver checks each as it uses it. */
int wr_config_reference(struct wr_run *run, struct genl_info *info)
{
	const struct nlattr *data = info->attrs[WIRERATE_A_RECEIVER_REFERENCE];
	u32 at = wr_u32(info->attrs[WIRERATE_A_RECEIVER_REFERENCE_AT], 0);
	void *to = NULL;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, WIRERATE_A_RECEIVER_REFERENCE))
		return -EINVAL;
	mutex_lock(&wr_lock);
	err = wr_run_check_open(run, info->extack);
	if (!err && run->nr_receivers)
		to = wr_reference_at(list_last_entry(&run->receivers,
						     struct wr_rx, node)
					     ->reference,
				     at, nla_len(data));
	if (to)
		memcpy(to, nla_data(data), nla_len(data));
	else if (!err)
		err = wr_refuse(info->extack, data,
				"more than receiver-add announced");
	mutex_unlock(&wr_lock);
	return err;
}

int wr_config_redirect(struct genl_info *info)
{
	struct nlattr **tb = info->attrs;
	struct wr_sender *sender;
	struct wr_run *run;
	u64 mac, new_mac;

	if (GENL_REQ_ATTR_CHECK(info, WIRERATE_A_SENDER_IFINDEX) ||
	    GENL_REQ_ATTR_CHECK(info, WIRERATE_A_SENDER_DST_MAC) ||
	    GENL_REQ_ATTR_CHECK(info, WIRERATE_A_SENDER_NEW_DST_MAC))
		return -EINVAL;
	mac = nla_get_u64(tb[WIRERATE_A_SENDER_DST_MAC]);
	new_mac = nla_get_u64(tb[WIRERATE_A_SENDER_NEW_DST_MAC]);
	mutex_lock(&wr_lock);
	list_for_each_entry(run, &wr_runs, node) {
		if (run->pid != task_tgid(current) ||
		    !net_eq(run->net, genl_info_net(info)))
			continue;
		list_for_each_entry(sender, &run->senders, node)
			if (sender->config.ifindex ==
				    nla_get_u32(
					    tb[WIRERATE_A_SENDER_IFINDEX]) &&
			    sender->config.dst_mac == mac &&
			    (sender->new_dst_mac || new_mac != mac))
				WRITE_ONCE(sender->new_dst_mac, new_mac);
	}
	mutex_unlock(&wr_lock);
	return 0;
}
