/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers on which "auto" is the pool engine, and the direct engine's chips. */
#ifndef WIRERATE_DRIVERS_H
#define WIRERATE_DRIVERS_H

/*
 * These neither pass an skb on, nor write to it, nor need it unshared. The port
 * representors of ice and bnxt_en do pass it on; wr_engine_suits() leaves them out.
 */
#define WR_POOL_DRIVERS                                                   \
	"bnxt_en", "e1000", "e1000e", "ena", "i40e", "ice", "igb", "igc", \
		"ixgbe", "mlx5_core", "tg3"

/* Each chip's PCI device ids, up to a 0, and the queues of its plain layout. */
#define WR_82598_IDS                                              \
	{ 0x10b6, 0x10c6, 0x10c7, 0x10c8, 0x10db, 0x10dd, 0x10e1, \
	  0x10ec, 0x10f1, 0x10f4, 0x1508, 0x150b, 0 }
#define WR_82599_IDS                                      \
	{ 0x10f7, 0x10f8, 0x10f9, 0x10fb, 0x10fc, 0x1507, \
	  0x1514, 0x1517, 0x151c, 0x1529, 0x152a, 0x154a, \
	  0x154d, 0x154f, 0x1557, 0x1558, 0 }
/* The X540, X550, X552 and X553 send as the 82599 does. */
#define WR_X5X0_IDS                                               \
	{ 0x1528, 0x1560, 0x1563, 0x15d1, 0x15aa, 0x15ab, 0x15ac, \
	  0x15ad, 0x15ae, 0x15b0, 0x15c2, 0x15c3, 0x15c4, 0x15c6, \
	  0x15c7, 0x15c8, 0x15ce, 0x15e4, 0x15e5, 0 }
#define WR_82598_QUEUES 32
#define WR_82599_QUEUES 64
/* The receive queues that an entry of their RSS table can name. */
#define WR_RSS_QUEUES 16

/* The longest ring of the direct engine, and what its length is a multiple of. */
#define WR_HWQ_MAX_DESCS 2048
#define WR_HWQ_DESC_STEP 8

#endif
