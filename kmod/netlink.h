/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. include/wirerate.yaml describes each message. */
#ifndef WR_NETLINK_H
#define WR_NETLINK_H

#include <net/genetlink.h>

#include "run.h"

extern struct genl_family wr_family;

static inline u32 wr_u32(const struct nlattr *attr, u32 absent)
{
	return attr ? nla_get_u32(attr) : absent;
}

static inline u64 wr_u64(const struct nlattr *attr, u64 absent)
{
	return attr ? nla_get_u64(attr) : absent;
}

/* Refuses a request from a program of another version. */
int wr_check_version(const struct nlmsghdr *request,
		     struct netlink_ext_ack *extack);

/* config.c: requests that build a run. The policies have been applied. */
int wr_config_frames(struct wr_run *run, struct genl_info *info);
int wr_config_sender(struct wr_run *run, struct genl_info *info);
int wr_config_receiver(struct wr_run *run, struct genl_info *info);
int wr_config_reference(struct wr_run *run, struct genl_info *info);
int wr_config_redirect(struct genl_info *info);

/* report.c */
int wr_report_reply(struct genl_info *info, int attr, u32 value);
int wr_report_start(struct netlink_callback *cb);
int wr_report_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
void wr_report_event(const struct wr_run *run);

#endif
