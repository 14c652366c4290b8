// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>

#include "sys/port.h"

#define LOCK_FILE "/run/wirerate.lock"

/* A port is one byte of the file, picked by its namespace and its index. */
struct held {
	off_t byte;
	enum lock_mode mode;
};

static struct held *held;
static size_t nr_held;
static int file = -1;

static int lock(const struct held *h)
{
	struct flock range = {
		.l_type = h->mode == LOCK_SHARED ? F_RDLCK : F_WRLCK,
		.l_start = h->byte,
		.l_len = 1,
	};

	return fcntl(file, F_OFD_SETLK, &range);
}

int lock_refusal(const struct port *port)
{
	return fail(
		"%s is in use by another run; 'wirerate status' lists it, and 'wirerate stop ID' ends it",
		port->name);
}

/*
 * Returns the number of this network namespace; or 0 for a user who has only the
 * capabilities, and is left to the module's own check.
 */
static u32 open_lock_file(void)
{
	struct stat namespace;

	if (file < 0)
		file = open(LOCK_FILE,
			    O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	return file < 0 || stat("/proc/thread-self/ns/net", &namespace) ?
		       0 :
		       namespace.st_ino;
}

/* An address locks one byte: a hash of all but its last byte, plus that byte. */
bool lock_address(const struct ip *ip)
{
	u64 hash = open_lock_file();

	if (!hash)
		return true;
	for (unsigned int i = 0; i + 1 < ip->len; i++)
		hash = wr_random(hash, ip->bytes[i]);
	return !lock(&(struct held){
		(off_t)(hash >> 10 << 8 | ip->bytes[ip->len - 1]),
		LOCK_STUDY });
}

int lock_port(const struct port *port, enum lock_mode mode)
{
	u32 namespace = open_lock_file();
	struct held wanted = { (off_t) namespace << 31 | port->ifindex, mode };
	size_t i = 0;

	if (!namespace)
		return 0;
	while (i < nr_held && held[i].byte != wanted.byte)
		i++;
	if (i < nr_held && held[i].mode >= mode)
		return 0;
	if (lock(&wanted))
		return lock_refusal(port);
	nr_held = MAX(nr_held, i + 1);
	held = must(reallocarray(held, nr_held, sizeof(*held)));
	held[i] = wanted;
	return 0;
}

void locks_relax(void)
{
	for (size_t i = 0; i < nr_held; i++) {
		if (held[i].mode == LOCK_RESET) {
			held[i].mode = LOCK_SHARED;
			lock(&held[i]);
		}
	}
}
