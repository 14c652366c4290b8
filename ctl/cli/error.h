/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that fails records one message, saying what failed and what to
 * try, and returns the negated exit status. Callers pass that upward, and
 * only main() prints or exits. Each thread has its own message.
 */
#ifndef WR_ERROR_H
#define WR_ERROR_H

#include "util.h"

#define ERROR_MAX 2048

enum {
	ERR_FAILED = -1, /* the run failed, ended early or missed a mark */
	ERR_REFUSED = -2, /* bad input; nothing was sent or changed */
};

/* The arguments may include error_message(), to add to it. */
__printf(1, 2) void error_set(const char *fmt, ...);
const char *error_message(void);

#define fail(...) (error_set(__VA_ARGS__), ERR_FAILED)
#define refuse(...) (error_set(__VA_ARGS__), ERR_REFUSED)

/* Puts "PREFIX: " before the recorded message, and returns @err. */
__printf(2, 3) int error_prefix(int err, const char *fmt, ...);

/* A failure that is put aside, while later calls may record their own. */
struct error {
	int err;
	char message[ERROR_MAX];
};

/* Keeps @err with the recorded message, unless @kept has a failure already. */
void error_keep(struct error *kept, int err);
/* Records the kept message again, if there is one, and returns its error. */
int error_resume(const struct error *kept);

#endif
