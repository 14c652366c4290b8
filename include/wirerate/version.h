/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WIRERATE_VERSION_H
#define WIRERATE_VERSION_H

#define WIRERATE_VERSION "2.0.0"

#endif
