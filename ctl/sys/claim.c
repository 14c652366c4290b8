// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/claim.h"

#define CLAIMS_FILE "/run/wirerate.lock"

/* A port is one byte of the file, picked by its namespace and its index. */
struct held {
	off_t byte;
	enum claim claim;
};

static struct held *held;
static size_t nr_held;
static int file = -1;

static int lock(const struct held *h)
{
	struct flock range = {
		.l_type = h->claim == CLAIM_SHARED ? F_RDLCK : F_WRLCK,
		.l_start = h->byte,
		.l_len = 1,
	};

	return fcntl(file, F_OFD_SETLK, &range);
}

int claim_refusal(const struct port *port)
{
	return fail(
		"%s is in use by another run; 'wirerate status' lists it, and 'wirerate stop ID' ends it",
		port->name);
}

int claim_port(const struct port *port, enum claim claim)
{
	struct held wanted = { .claim = claim };
	struct stat namespace;
	size_t i = 0;

	if (file < 0)
		file = open(CLAIMS_FILE,
			    O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	/* A user who has only the capabilities is left to the module's own claims. */
	if (file < 0 || stat("/proc/thread-self/ns/net", &namespace))
		return 0;
	wanted.byte = (off_t)(u32) namespace.st_ino << 31 | port->ifindex;
	while (i < nr_held && held[i].byte != wanted.byte)
		i++;
	if (i < nr_held && held[i].claim >= claim)
		return 0;
	if (lock(&wanted))
		return claim_refusal(port);
	nr_held = MAX(nr_held, i + 1);
	held = must(reallocarray(held, nr_held, sizeof(*held)));
	held[i] = wanted;
	return 0;
}

void claims_relax(void)
{
	for (size_t i = 0; i < nr_held; i++) {
		if (held[i].claim == CLAIM_RESET) {
			held[i].claim = CLAIM_SHARED;
			lock(&held[i]);
		}
	}
}
