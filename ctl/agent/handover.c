// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>

#include "agent/session.h"

/* A message of a key, with room for one socket. It lasts to the end of the block. */
#define PARCEL(key)                                                        \
	{ .msg_iov = &(struct iovec){ (char *)(key)->text, DATA_KEY_LEN }, \
	  .msg_iovlen = 1,                                                 \
	  .msg_control = (size_t[CMSG_SPACE(sizeof(int))]){},              \
	  .msg_controllen = CMSG_SPACE(sizeof(int)) }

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
		struct data_key sent = {};
		struct msghdr parcel = PARCEL(&sent);
		const struct cmsghdr *socket;
		int fd;

		errno = EPIPE;
		if (recvmsg(channel, &parcel, MSG_CMSG_CLOEXEC) <= 0)
			return -1;
		socket = CMSG_FIRSTHDR(&parcel);
		errno = EMFILE;
		if (!socket)
			return -1;
		memcpy(&fd, CMSG_DATA(socket), sizeof(fd));
		if (data_keys_match(&sent, key))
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
	struct msghdr parcel = PARCEL(key);
	struct cmsghdr *socket = parcel.msg_control;

	socket->cmsg_level = SOL_SOCKET;
	socket->cmsg_type = SCM_RIGHTS;
	socket->cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(socket), &fd, sizeof(fd));
	return sendmsg(channel, &parcel, MSG_NOSIGNAL) > 0 ||
	       (errno != EAGAIN && errno != ETOOMANYREFS);
}
