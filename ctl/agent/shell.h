/* SPDX-License-Identifier: GPL-2.0 */
/* The child process that leads to "wirerate serve --stdio". */
#ifndef WR_SHELL_H
#define WR_SHELL_H

#include <sys/types.h>

#include "base/error.h"

/* How to start a far end. NULL is the default for each. */
struct login {
	/* It is split into words as a shell would, but no shell runs. */
	const char *rsh;
	/* It is split only at spaces; the far shell does the rest. */
	const char *program;
};

struct shell {
	pid_t pid; /* 0 when there is no child */
	int log; /* a file that holds its stderr */
};

/* Returns a socket to the child's stdin and stdout, or an error. */
int shell_start(struct shell *shell, const char *host,
		const struct login *login);
/* The last line of its stderr; false if there is none. */
bool shell_last_words(const struct shell *shell, char *line, size_t size);
/* Reaps the child, by force if need be; when @patient, only after a while. */
void shell_end(struct shell *shell, bool patient);

#endif
