/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A function that can fail returns 0, or a count or a descriptor, or else a
 * negative code: the system's errno, or one of the two below. The first one
 * that knows what the failure means to the user records a message, saying what
 * failed and what to try. Callers pass the code upward, and only main() prints
 * or exits. Each thread has its own message.
 */
#ifndef WR_ERROR_H
#define WR_ERROR_H

#include "base/util.h"

#define ERROR_MAX 2048

enum {
	ERR_FAILED = -4096, /* the run failed, ended early or missed a mark */
	ERR_REFUSED = -4097, /* bad input; nothing was sent or changed */
};

/* The arguments may include error_message(), to add to it. */
__printf(1, 2) void error_set(const char *fmt, ...);
const char *error_message(void);

#define fail_with(err, ...) (error_set(__VA_ARGS__), (err))
#define fail(...) fail_with(ERR_FAILED, __VA_ARGS__)
#define refuse(...) fail_with(ERR_REFUSED, __VA_ARGS__)
/* A failure for want of root. A far end's reply tells it from the others. */
#define deny(...) fail_with(-EPERM, __VA_ARGS__)

static inline int exit_status(int err)
{
	if (err == ERR_REFUSED)
		return 2;
	return err ? 1 : 0;
}

/* Puts "PREFIX: " before the message of an error, if @err is one, and returns it. */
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

/*
 * Notes what the user should know of input that is taken all the same, and that
 * main() adds to the result. A repeat is left out. Only for the main thread.
 */
__printf(1, 2) void warning_add(const char *fmt, ...);
/* NULL past the last. */
const char *warning_at(size_t i);
void warnings_clear(void);

#endif
