// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>

#include "agent/session.h"

/* A key, with room for one socket. */
struct parcel {
	struct data_key key;
	struct iovec data;
	struct msghdr header;
	char control[CMSG_SPACE(sizeof(int))]
		__attribute__((aligned(sizeof(size_t))));
};

static void parcel_init(struct parcel *p)
{
	memset(p, 0, sizeof(*p));
	p->data = (struct iovec){ p->key.text, DATA_KEY_LEN };
	p->header.msg_iov = &p->data;
	p->header.msg_iovlen = 1;
	p->header.msg_control = p->control;
	p->header.msg_controllen = sizeof(p->control);
}

bool data_keys_match(const struct data_key *a, const struct data_key *b)
{
	u8 differences = !*a->text;

	for (size_t i = 0; i < DATA_KEY_LEN; i++)
		differences |= a->text[i] ^ b->text[i];
	return !differences;
}

int handover_begin(int channel, struct data_key *key)
{
	*key = (struct data_key){};
	if (getrandom(key->text, DATA_KEY_LEN, 0) != DATA_KEY_LEN)
		return fail("cannot make a key: %m");
	for (size_t i = 0; i < DATA_KEY_LEN; i++)
		key->text[i] = (char)('a' + (u8)key->text[i] % 26);
	*key->text = DATA_KEY_MARK;
	if (send(channel, key->text, DATA_KEY_LEN, MSG_NOSIGNAL) < 0)
		return fail("cannot reach the listener: %m");
	return 0;
}

int handover_take(int channel, const struct data_key *key)
{
	for (;;) {
		const struct cmsghdr *socket;
		struct parcel p;
		int fd;

		parcel_init(&p);
		errno = EPIPE;
		if (recvmsg(channel, &p.header, MSG_CMSG_CLOEXEC) <= 0)
			return -1;
		socket = CMSG_FIRSTHDR(&p.header);
		errno = EMFILE;
		if (!socket)
			return -1;
		memcpy(&fd, CMSG_DATA(socket), sizeof(fd));
		if (data_keys_match(&p.key, key))
			return fd;
		/* It is left over from the test before. */
		close(fd);
	}
}

void handover_learn(int channel, struct data_key *key)
{
	while (recv(channel, key->text, DATA_KEY_LEN, 0) > 0)
		;
}

bool handover_give(int channel, const struct data_key *key, int fd)
{
	struct cmsghdr *socket;
	struct parcel p;

	parcel_init(&p);
	p.key = *key;
	socket = (struct cmsghdr *)p.control;
	socket->cmsg_level = SOL_SOCKET;
	socket->cmsg_type = SCM_RIGHTS;
	socket->cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(socket), &fd, sizeof(fd));
	return sendmsg(channel, &p.header, MSG_NOSIGNAL) > 0 ||
	       (errno != EAGAIN && errno != ETOOMANYREFS);
}
