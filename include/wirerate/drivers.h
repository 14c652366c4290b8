/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers on which "auto" is the pool engine. */
#ifndef WIRERATE_DRIVERS_H
#define WIRERATE_DRIVERS_H

/*
 * These neither pass an skb on, nor write to it, nor need it unshared. Not ice,
 * whose port representors go by the same name and do pass it on; nor i40e,
 * which asks to be told of only every fourth frame's completion.
 */
#define WR_POOL_DRIVERS "e1000", "e1000e", "igb", "igc", "ixgbe"

#endif
