/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers on which "auto" is the pool engine, and the direct engine's chips. */
#ifndef WIRERATE_DRIVERS_H
#define WIRERATE_DRIVERS_H

/*
 * These neither pass an skb on, nor write to it, nor need it unshared. Not ice,
 * whose port representors go by the same name and do pass it on; nor i40e,
 * which asks to be told of only every fourth frame's completion.
 */
#define WR_POOL_DRIVERS "e1000", "e1000e", "igb", "igc", "ixgbe"

/* Each chip's PCI device ids, up to a 0, and the queues of its plain layout. */
#define WR_82598_IDS                                              \
	{ 0x10b6, 0x10c6, 0x10c7, 0x10c8, 0x10db, 0x10dd, 0x10e1, \
	  0x10ec, 0x10f1, 0x10f4, 0x1508, 0x150b, 0 }
#define WR_82599_IDS                                      \
	{ 0x10f7, 0x10f8, 0x10f9, 0x10fb, 0x10fc, 0x1507, \
	  0x1514, 0x1517, 0x151c, 0x1529, 0x152a, 0x154a, \
	  0x154d, 0x154f, 0x1557, 0x1558, 0 }
#define WR_82598_QUEUES 32
#define WR_82599_QUEUES 64

/* The longest ring of the direct engine, and what its length is a multiple of. */
#define WR_HWQ_MAX_DESCS 2048
#define WR_HWQ_DESC_STEP 8

#endif
