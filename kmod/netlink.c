// SPDX-License-Identifier: GPL-2.0
/* Who may ask for what, with which attributes. */
#include <linux/module.h>
#include <wirerate/rate.h>
#include <wirerate/reference.h>
#include <wirerate/version.h>

#include "netlink.h"
#include "pace.h"

#define WR_MISMATCH                              \
	", and the module version " __stringify( \
		WIRERATE_FAMILY_VERSION) "; install wirerate " WIRERATE_VERSION

#define WR_RANGE(name, low, high) \
	static struct netlink_range_validation name = { low, high }

WR_RANGE(wr_time_range, 1, WR_MAX_TIME_NS);
WR_RANGE(wr_gap_range, 0, WR_MAX_GAP_NS);
WR_RANGE(wr_frames_range, 1, WIRERATE_MAX_FRAMES);
WR_RANGE(wr_bytes_range, WR_MIN_LEN, WIRERATE_MAX_FRAME_BYTES);
WR_RANGE(wr_count_range, 1, S64_MAX);
WR_RANGE(wr_millipps_range, 1, WR_MAX_MILLIPPS);
WR_RANGE(wr_bps_range, 1, WR_MAX_BPS);
WR_RANGE(wr_burst_range, 1, WIRERATE_MAX_BURST);
WR_RANGE(wr_catch_up_range, 1, WR_CATCH_UP_NS);
WR_RANGE(wr_delay_range, 1, NSEC_PER_MSEC);
WR_RANGE(wr_stream_range, 0, WR_STREAM_IDS - 1);
WR_RANGE(wr_reference_range, 0, WR_REFERENCE_MAX);
WR_RANGE(wr_mac_range, 0, BIT_ULL(48) - 1);

#define WR_OFFSET NLA_POLICY_MAX(NLA_U32, WIRERATE_MAX_FRAME_LEN)

static const struct nla_policy wr_run_new_policy[] = {
	[WIRERATE_A_RUN_TIME_NS] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_time_range),
	[WIRERATE_A_RUN_FRAMES] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_frames_range),
	[WIRERATE_A_RUN_BYTES] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_bytes_range),
	[WIRERATE_A_RUN_KEEP_GOING] = { .type = NLA_FLAG },
};

static const struct nla_policy wr_id_policy[] = {
	[WIRERATE_A_RUN_ID] = { .type = NLA_U32 },
};

static const struct nla_policy wr_stop_policy[] = {
	[WIRERATE_A_RUN_ID] = { .type = NLA_U32 },
	[WIRERATE_A_RUN_PART] =
		NLA_POLICY_MAX(NLA_U32, WIRERATE_PART_RECEIVERS),
};

static const struct nla_policy wr_frame_policy[] = {
	[WIRERATE_A_FRAME_DATA] = NLA_POLICY_RANGE(NLA_BINARY, WR_MIN_LEN,
						   WIRERATE_MAX_FRAME_LEN),
	[WIRERATE_A_FRAME_GAP_NS] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_gap_range),
};

static const struct nla_policy wr_frames_add_policy[] = {
	[WIRERATE_A_RUN_ID] = { .type = NLA_U32 },
	[WIRERATE_A_RUN_FRAME] = NLA_POLICY_NESTED(wr_frame_policy),
};

static const struct nla_policy wr_stamp_policy[] = {
	[WIRERATE_A_STAMP_STREAM] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_stream_range),
	[WIRERATE_A_STAMP_STREAM_OFFSET] = WR_OFFSET,
	[WIRERATE_A_STAMP_SEQ_OFFSET] = WR_OFFSET,
	[WIRERATE_A_STAMP_TIME_OFFSET] = WR_OFFSET,
	[WIRERATE_A_STAMP_FIRST_SEQ] = { .type = NLA_U32 },
	[WIRERATE_A_STAMP_PKTGEN] = { .type = NLA_FLAG },
};

static const struct nla_policy wr_checksum_policy[] = {
	[WIRERATE_A_CHECKSUM_OFFSET] = WR_OFFSET,
	[WIRERATE_A_CHECKSUM_NONZERO] = { .type = NLA_FLAG },
};

static const struct nla_policy wr_field_policy[] = {
	[WIRERATE_A_FIELD_OFFSET] = WR_OFFSET,
	[WIRERATE_A_FIELD_WIDTH] = NLA_POLICY_RANGE(NLA_U32, 2, 8),
	[WIRERATE_A_FIELD_FIRST] = { .type = NLA_U64 },
	[WIRERATE_A_FIELD_STEP] = { .type = NLA_U64 },
	[WIRERATE_A_FIELD_STEPS] = { .type = NLA_U64 },
	[WIRERATE_A_FIELD_RANDOM] = { .type = NLA_FLAG },
	[WIRERATE_A_FIELD_CHECKSUMS] = NLA_POLICY_MASK(NLA_U32, 0x3),
	[WIRERATE_A_FIELD_DRAW] = NLA_POLICY_MAX(NLA_U32, WIRERATE_MAX_FIELDS),
};

static const struct nla_policy wr_worker_policy[] = {
	[WIRERATE_A_WORKER_CPU] = { .type = NLA_U32 },
	[WIRERATE_A_WORKER_QUEUE] = NLA_POLICY_MAX(NLA_U32, S16_MAX),
};

static const struct nla_policy wr_sender_add_policy[] = {
	[WIRERATE_A_SENDER_RUN] = { .type = NLA_U32 },
	[WIRERATE_A_SENDER_IFINDEX] = { .type = NLA_U32 },
	[WIRERATE_A_SENDER_ENGINE] =
		NLA_POLICY_MAX(NLA_U32, WIRERATE_ENGINE_DIRECT),
	[WIRERATE_A_SENDER_FIRST_FRAME] = { .type = NLA_U32 },
	[WIRERATE_A_SENDER_FRAMES] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_frames_range),
	[WIRERATE_A_SENDER_COUNT] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_count_range),
	[WIRERATE_A_SENDER_MILLIPPS] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_millipps_range),
	[WIRERATE_A_SENDER_BPS] = NLA_POLICY_FULL_RANGE(NLA_U64, &wr_bps_range),
	[WIRERATE_A_SENDER_FINAL_RATE] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_millipps_range),
	[WIRERATE_A_SENDER_TIMING] =
		NLA_POLICY_MAX(NLA_U32, WIRERATE_TIMING_RECORDED),
	[WIRERATE_A_SENDER_BURST] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_burst_range),
	[WIRERATE_A_SENDER_SEED] = { .type = NLA_U64 },
	[WIRERATE_A_SENDER_FLOW_LENGTH] = NLA_POLICY_MIN(NLA_U32, 1),
	[WIRERATE_A_SENDER_SLOTS] =
		NLA_POLICY_RANGE(NLA_U32, 2, WIRERATE_MAX_SLOTS),
	[WIRERATE_A_SENDER_STAMP] = NLA_POLICY_NESTED(wr_stamp_policy),
	[WIRERATE_A_SENDER_CHECKSUM] = NLA_POLICY_NESTED(wr_checksum_policy),
	[WIRERATE_A_SENDER_FIELD] = NLA_POLICY_NESTED(wr_field_policy),
	[WIRERATE_A_SENDER_WORKER] = NLA_POLICY_NESTED(wr_worker_policy),
	[WIRERATE_A_SENDER_CATCH_UP_NS] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_catch_up_range),
	[WIRERATE_A_SENDER_SHADOW] = { .type = NLA_FLAG },
	[WIRERATE_A_SENDER_DELAY_NS] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_delay_range),
};

static const struct nla_policy wr_redirect_policy[] = {
	[WIRERATE_A_SENDER_IFINDEX] = { .type = NLA_U32 },
	[WIRERATE_A_SENDER_DST_MAC] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_mac_range),
	[WIRERATE_A_SENDER_NEW_DST_MAC] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_mac_range),
};

static const struct nla_policy wr_receiver_add_policy[] = {
	[WIRERATE_A_RECEIVER_RUN] = { .type = NLA_U32 },
	[WIRERATE_A_RECEIVER_IFINDEX] = { .type = NLA_U32 },
	[WIRERATE_A_RECEIVER_TRACKS] =
		NLA_POLICY_RANGE(NLA_U32, 1, WIRERATE_MAX_TRACKS),
	[WIRERATE_A_RECEIVER_FIRST_MAC] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_mac_range),
	[WIRERATE_A_RECEIVER_LAST_MAC] =
		NLA_POLICY_FULL_RANGE(NLA_U64, &wr_mac_range),
	[WIRERATE_A_RECEIVER_FIRST_STREAM] = { .type = NLA_U32 },
	[WIRERATE_A_RECEIVER_STREAMS] =
		NLA_POLICY_MAX(NLA_U32, WIRERATE_MAX_TRACKS),
	[WIRERATE_A_RECEIVER_REFERENCE_BYTES] =
		NLA_POLICY_FULL_RANGE(NLA_U32, &wr_reference_range),
	[WIRERATE_A_RECEIVER_STEERING] =
		NLA_POLICY_MAX(NLA_U32, WIRERATE_STEERING_IP),
	[WIRERATE_A_RECEIVER_CPU] = { .type = NLA_U32 },
};

static const struct nla_policy wr_reference_add_policy[] = {
	[WIRERATE_A_RECEIVER_RUN] = { .type = NLA_U32 },
	[WIRERATE_A_RECEIVER_REFERENCE_AT] = { .type = NLA_U32 },
	[WIRERATE_A_RECEIVER_REFERENCE] = { .type = NLA_BINARY },
};

static const struct nla_policy wr_track_get_policy[] = {
	[WIRERATE_A_TRACK_RUN] = { .type = NLA_U32 },
	[WIRERATE_A_TRACK_HISTOGRAM] = { .type = NLA_FLAG },
	[WIRERATE_A_TRACK_HISTORY] = { .type = NLA_FLAG },
};

/* Every attribute set names its run in the same place. */
static_assert(!(WIRERATE_A_SENDER_RUN - WIRERATE_A_RUN_ID));
static_assert(!(WIRERATE_A_STREAM_RUN - WIRERATE_A_RUN_ID));
static_assert(!(WIRERATE_A_RECEIVER_RUN - WIRERATE_A_RUN_ID));
static_assert(!(WIRERATE_A_TRACK_RUN - WIRERATE_A_RUN_ID));

int wr_check_version(const struct nlmsghdr *request,
		     struct netlink_ext_ack *extack)
{
	const struct genlmsghdr *header = nlmsg_data(request);

	if (header->version == WIRERATE_FAMILY_VERSION)
		return 0;
	/* Linux 6.1 has no formatted messages. */
	if (header->version == 1)
		NL_SET_ERR_MSG(extack,
			       "this program speaks version 1" WR_MISMATCH);
	else
		NL_SET_ERR_MSG(
			extack,
			"this program speaks another version" WR_MISMATCH);
	return -EPROTO;
}

static int wr_run_new_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct nlattr **tb = info->attrs;
	struct wr_run *run;
	int err;

	if (wr_check_version(info->nlhdr, info->extack))
		return -EPROTO;
	if (!netlink_capable(skb, CAP_NET_RAW)) {
		GENL_SET_ERR_MSG(info, "CAP_NET_RAW is needed as well");
		return -EPERM;
	}
	run = wr_run_new(genl_info_net(info), info->snd_portid,
			 wr_u64(tb[WIRERATE_A_RUN_TIME_NS], U64_MAX),
			 wr_u32(tb[WIRERATE_A_RUN_FRAMES], 0),
			 wr_u32(tb[WIRERATE_A_RUN_BYTES], 0),
			 nla_get_flag(tb[WIRERATE_A_RUN_KEEP_GOING]),
			 info->extack);
	if (IS_ERR(run))
		return PTR_ERR(run);
	err = wr_report_reply(info, WIRERATE_A_RUN_ID, run->id);
	if (err)
		wr_run_delete(run);
	wr_run_put(run);
	return err;
}

static int wr_run_command(struct wr_run *run, struct genl_info *info)
{
	if (info->genlhdr->cmd == WIRERATE_CMD_RUN_STOP) {
		wr_run_stop(run, wr_u32(info->attrs[WIRERATE_A_RUN_PART],
					WIRERATE_PART_EITHER));
		return 0;
	}
	if (run->portid != info->snd_portid) {
		GENL_SET_ERR_MSG(info, "the run belongs to another socket");
		return -EACCES;
	}
	switch (info->genlhdr->cmd) {
	case WIRERATE_CMD_FRAMES_ADD:
		return wr_config_frames(run, info);
	case WIRERATE_CMD_SENDER_ADD:
		return wr_config_sender(run, info);
	case WIRERATE_CMD_RECEIVER_ADD:
		return wr_config_receiver(run, info);
	case WIRERATE_CMD_REFERENCE_ADD:
		return wr_config_reference(run, info);
	case WIRERATE_CMD_RUN_START:
		return wr_run_start(run, info->extack);
	default:
		wr_run_delete(run);
		return 0;
	}
}

static int wr_run_doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *id = info->attrs[WIRERATE_A_RUN_ID];
	struct wr_run *run;
	int err;

	if (wr_check_version(info->nlhdr, info->extack))
		return -EPROTO;
	if (GENL_REQ_ATTR_CHECK(info, WIRERATE_A_RUN_ID))
		return -EINVAL;
	run = wr_run_get(genl_info_net(info), nla_get_u32(id));
	if (!run) {
		NL_SET_ERR_MSG_ATTR(info->extack, id, "no such run");
		return -ENOENT;
	}
	err = wr_run_command(run, info);
	wr_run_put(run);
	return err;
}

static int wr_redirect_doit(struct sk_buff *skb, struct genl_info *info)
{
	return wr_check_version(info->nlhdr, info->extack) ?:
		       wr_config_redirect(info);
}

/*
 * GENL_UNS_ADMIN_PERM would let in any user who makes a user namespace, and our
 * threads run outside the caller's cgroup.
 */
#define WR_DO(command, handler, attrs)            \
	{                                         \
		.cmd = command,                   \
		.doit = handler,                  \
		.policy = attrs,                  \
		.maxattr = ARRAY_SIZE(attrs) - 1, \
		.flags = GENL_ADMIN_PERM,         \
	}

#define WR_DUMP(command, attrs)                   \
	{                                         \
		.cmd = command,                   \
		.start = wr_report_start,         \
		.dumpit = wr_report_dumpit,       \
		.policy = attrs,                  \
		.maxattr = ARRAY_SIZE(attrs) - 1, \
	}

static const struct genl_ops wr_ops[] = {
	WR_DO(WIRERATE_CMD_RUN_NEW, wr_run_new_doit, wr_run_new_policy),
	WR_DO(WIRERATE_CMD_FRAMES_ADD, wr_run_doit, wr_frames_add_policy),
	WR_DO(WIRERATE_CMD_SENDER_ADD, wr_run_doit, wr_sender_add_policy),
	WR_DO(WIRERATE_CMD_RECEIVER_ADD, wr_run_doit, wr_receiver_add_policy),
	WR_DO(WIRERATE_CMD_REFERENCE_ADD, wr_run_doit, wr_reference_add_policy),
	WR_DO(WIRERATE_CMD_REDIRECT, wr_redirect_doit, wr_redirect_policy),
	WR_DO(WIRERATE_CMD_RUN_START, wr_run_doit, wr_id_policy),
	WR_DO(WIRERATE_CMD_RUN_STOP, wr_run_doit, wr_stop_policy),
	WR_DO(WIRERATE_CMD_RUN_DEL, wr_run_doit, wr_id_policy),
	WR_DUMP(WIRERATE_CMD_RUN_GET, wr_id_policy),
	WR_DUMP(WIRERATE_CMD_STREAM_GET, wr_id_policy),
	WR_DUMP(WIRERATE_CMD_RECEIVER_GET, wr_id_policy),
	WR_DUMP(WIRERATE_CMD_TRACK_GET, wr_track_get_policy),
};

static const struct genl_multicast_group wr_groups[] = {
	{ .name = WIRERATE_MCGRP_EVENTS },
};

struct genl_family wr_family __ro_after_init = {
	.name = WIRERATE_FAMILY_NAME,
	.version = WIRERATE_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	/* A handler may wait for a worker, and must not hold up other families. */
	.parallel_ops = true,
	.ops = wr_ops,
	.n_ops = ARRAY_SIZE(wr_ops),
	.mcgrps = wr_groups,
	.n_mcgrps = ARRAY_SIZE(wr_groups),
};
