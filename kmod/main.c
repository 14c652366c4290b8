// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <wirerate/version.h>

#include "netlink.h"
#include "notifier.h"
#include "run.h"
#include "sink.h"

/* Counters have one writer and are read without a lock. */
static_assert(BITS_PER_LONG == 64, "wirerate needs a 64-bit kernel");

static int __init wr_init(void)
{
	int err = wr_notifiers_init();

	if (err)
		return err;
	err = genl_register_family(&wr_family);
	if (err)
		wr_notifiers_uninit();
	return err;
}

/* Each run holds the module, so there is none left to end. */
static void __exit wr_exit(void)
{
	genl_unregister_family(&wr_family);
	wr_runs_uninit();
	/* A sink's device may go at any time, so the notifier must outlast it. */
	wr_sinks_uninit();
	wr_notifiers_uninit();
}

module_init(wr_init);
module_exit(wr_exit);

MODULE_DESCRIPTION("Line-rate Ethernet traffic generator and receiver");
MODULE_VERSION(WIRERATE_VERSION);
MODULE_LICENSE("GPL");
