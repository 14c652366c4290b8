/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_QDISC_H
#define WR_QDISC_H

/*
 * The frames that the host's stack has sent through a port's queueing layer,
 * modulo 2^32; NAN if unknown. The module's direct engines go around it.
 */
double qdisc_frames(int ifindex);

#endif
