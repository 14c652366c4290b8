/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WR_NOTIFIER_H
#define WR_NOTIFIER_H

int wr_notifiers_init(void);
void wr_notifiers_uninit(void);

#endif
