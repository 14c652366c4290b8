// SPDX-License-Identifier: GPL-2.0
/* Answers the probes of this agent's one client, with no more bytes than came. */
#include "probe/probe.h"

static struct {
	struct channel channel;
	bool open;
	u32 answers, reported;
} reflector;

static void reflect(struct channel *c, const struct datagram *d)
{
	struct packet answer;

	/* On a loopback plug, our own answers come back. */
	if (d->packet.received)
		return;
	answer = packet_answer(&d->packet, reflector.answers++, d->received_ns,
			       clock_ns(CLOCK_REALTIME), d->ttl);
	channel_send(c, &d->envelope, &answer);
}

void reflector_stop(void)
{
	if (reflector.open)
		channel_close(&reflector.channel);
	memset(&reflector, 0, sizeof(reflector));
}

int reflector_start(const struct channel *channel)
{
	int err;

	reflector_stop();
	agent_on_close(reflector_stop);
	reflector.channel = *channel;
	reflector.channel.take = reflect;
	reflector.open = true;
	err = channel_start(&reflector.channel);
	if (err)
		reflector_stop();
	return err;
}

static int on_frames(const void *request, void *reply)
{
	const struct frames_request *in = request;
	unsigned int len = in->ipv6 ? 16 : 4;
	struct envelope client = {
		.ip = { { len }, { len } },
		.session = (u16)in->session,
	};
	struct channel channel;
	struct port port;
	int err = agent_find_port(in->dev, true, &port);

	if (!err)
		err = channel_over_frames(&channel, &port, &client, NULL);
	return err ? err : reflector_start(&channel);
}

static int on_report(const void *request, void *reply)
{
	struct reflect_reply *out = reply;

	if (!reflector.open)
		return out_of_order();
	pthread_mutex_lock(&reflector.channel.lock);
	out->reflected = reflector.answers - reflector.reported;
	reflector.reported = reflector.answers;
	channel_report(&reflector.channel, &out->queues);
	pthread_mutex_unlock(&reflector.channel.lock);
	return 0;
}

static int on_close(const void *request, void *reply)
{
	reflector_stop();
	return 0;
}

const struct op probe_ops[PROBE_OPS + 1] = {
	[PROBE_FRAMES] = { "probe-frames", on_frames, frames_request_type,
			   nothing_type },
	[PROBE_REPORT] = { "probe-report", on_report, nothing_type,
			   reflect_reply_type, .public = true },
	[PROBE_CLOSE] = { "probe-close", on_close, nothing_type, nothing_type,
			  .public = true },
};
