// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <wirerate/rate.h>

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

/*
 * Returns the number of this network namespace; or 0 for a user who has only the
 * capabilities, and is left to the module's own claims.
 */
static u32 open_claims(void)
{
	struct stat namespace;

	if (file < 0)
		file = open(CLAIMS_FILE,
			    O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	return file < 0 || stat("/proc/thread-self/ns/net", &namespace) ?
		       0 :
		       namespace.st_ino;
}

/* Its byte is a hash, but for the last of the address, so that a range is one lock. */
bool claim_address(const struct ip *ip)
{
	u64 hash = open_claims();

	if (!hash)
		return true;
	for (unsigned int i = 0; i + 1 < ip->len; i++)
		hash = wr_random(hash, ip->bytes[i]);
	return !lock(&(struct held){
		(off_t)(hash >> 10 << 8 | ip->bytes[ip->len - 1]),
		CLAIM_STUDY });
}

int claim_port(const struct port *port, enum claim claim)
{
	u32 namespace = open_claims();
	struct held wanted = { (off_t) namespace << 31 | port->ifindex, claim };
	size_t i = 0;

	if (!namespace)
		return 0;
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
