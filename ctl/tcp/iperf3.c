// SPDX-License-Identifier: GPL-2.0
/*
 * A client for a stock iperf3 server. Each connection starts with the test's cookie. The
 * control connection then carries states of one byte, and JSON after its length.
 */
#include "agent/message.h"
#include "tcp/client.h"

#define IPERF3_PORT 5201
#define IPERF3_FLOWS_MAX 128
#define IPERF3_SIZE_MAX (1 << 20)
#define IPERF3_TIME_MAX_NS (86400 * NSEC_PER_SEC)
#define IPERF3_OMIT_MAX_NS (60 * NSEC_PER_SEC)
#define RESULTS_MAX (1 << 20)
#define COOKIE_SIZE 37
/* Between two tests the server closes its port, and opens it again. */
#define RESTART_TRIES 20
#define RESTART_WAIT_US 100000

enum {
	TEST_START = 1,
	TEST_RUNNING = 2,
	TEST_END = 4,
	PARAM_EXCHANGE = 9,
	CREATE_STREAMS = 10,
	SERVER_TERMINATE = 11,
	EXCHANGE_RESULTS = 13,
	DISPLAY_RESULTS = 14,
	IPERF_DONE = 16,
	SERVER_ERROR = 254,
	ACCESS_DENIED = 255,
	NO_STATE = 256,
};

static char cookie[COOKIE_SIZE];

int iperf3_check(const struct tcp_test *test)
{
	if (test->pattern > PATTERN_REVERSE)
		return refuse("--iperf3 runs stream and reverse; '%s' needs "
			      "'wirerate serve' at the far end",
			      pattern_names[test->pattern]);
	if (test->flows > IPERF3_FLOWS_MAX ||
	    MAX(test->size[NEAR], test->size[FAR]) > IPERF3_SIZE_MAX)
		return refuse("--iperf3 takes at most %d flows and a size of "
			      "1MiB",
			      IPERF3_FLOWS_MAX);
	if (test->warmup_ns % NSEC_PER_SEC ||
	    test->warmup_ns > IPERF3_OMIT_MAX_NS)
		return refuse("--iperf3 takes a --warmup of whole seconds, up "
			      "to 60");
	if (test->cpus[FAR].n || test->data_port)
		return refuse("--iperf3 takes neither --peer-cpus nor "
			      "--data-port; give 'iperf3 -s' -A or -p");
	return 0;
}

static struct timeout timeout(struct tcp_client *c)
{
	return timeout_in(HOST_TIMEOUT_NS, &c->liveness);
}

/* After any failure the conversation is out of step, and so it is over. */
static int hang_up(struct tcp_client *c, int err)
{
	close(c->control);
	c->control = -1;
	return error_prefix(err ? ERR_FAILED : 0, "the iperf3 server at %s",
			    address_text(&c->stack.remote).s);
}

static int expect(struct tcp_client *c, int wanted)
{
	u32 codes[2] = {};
	u8 state;
	int err = read_all(c->control, &state, 1, timeout(c));

	if (err || state == wanted)
		return err;
	if (state == ACCESS_DENIED)
		return fail("it is busy with another test; try later");
	if (state == SERVER_TERMINATE)
		return fail("it was stopped");
	if (state != SERVER_ERROR)
		return fail("it sent state %u, which is not iperf3's protocol",
			    state);
	read_all(c->control, codes, sizeof(codes), timeout(c));
	return fail("it gave up with its error %u; its own output says why",
		    ntohl(codes[0]));
}

static int announce(struct tcp_client *c, u8 state)
{
	return write_all(c->control, &state, 1, timeout(c));
}

static int send_record(struct tcp_client *c, const void *record)
{
	json_object *json __cleanup(json_putp) = json_encode(record);

	return message_write(c->control, json, timeout(c));
}

static int send_parameters(struct tcp_client *c)
{
	const struct tcp_test *test = &c->test;
	DEFINE_LOCAL(iperf3_parameters, p);

	p.tcp = true;
	p.reverse = test->pattern == PATTERN_REVERSE;
	p.omit = test->warmup_ns / NSEC_PER_SEC;
	if (test->time_ns <= IPERF3_TIME_MAX_NS)
		p.time = DIV_ROUND_UP(test->time_ns, NSEC_PER_SEC);
	p.parallel = test->flows;
	p.len = test->size[p.reverse ? FAR : NEAR];
	p.window = p.reverse ? test->sndbuf_bytes : test->rcvbuf_bytes;
	p.mss = test->mss_bytes;
	p.tos = test->dscp << 2;
	p.fqrate = flow_bps(test);
	p.bandwidth = p.fqrate;
	/* It paces whole writes, so each is to last a millisecond. */
	if (p.reverse && p.bandwidth)
		p.len = MIN(p.len, MAX(p.bandwidth / 8000, TCP_MSS_LEAST));
	p.nodelay = test->nodelay;
	p.zerocopy = test->sendfile;
	set_text(&p.congestion, *test->congestion ? test->congestion : NULL);
	return send_record(c, &p);
}

static int connect_control(struct tcp_client *c, unsigned int port)
{
	int fd = client_dial(c, port), err;

	if (fd < 0)
		return fd;
	c->control = fd;
	c->liveness = (struct liveness){ fd };
	for (int i = 0; i < COOKIE_SIZE - 1; i++)
		cookie[i] = (char)('a' + random_u64() % 26);
	err = write_all(fd, cookie, COOKIE_SIZE, timeout(c));
	if (!err)
		err = expect(c, PARAM_EXCHANGE);
	if (err == -ECONNRESET)
		error_set("%s; for 'wirerate serve', leave out --iperf3",
			  error_message());
	return err ? hang_up(c, err) : 0;
}

static int iperf3_open(struct tcp_client *c)
{
	unsigned int port = c->options->port ?: IPERF3_PORT;
	int err = connect_control(c, port);

	for (int i = 0; err && c->nr_tests && i < RESTART_TRIES; i++) {
		usleep(RESTART_WAIT_US);
		err = connect_control(c, port);
	}
	if (err)
		return err;
	if (send_parameters(c) || expect(c, CREATE_STREAMS))
		return hang_up(c, ERR_FAILED);
	/* One at a time, so that the server lists them in our order. */
	for (u64 i = 0; !err && i < c->test.flows; i++)
		err = flowset_connect(c->set, port, 1, false);
	return err;
}

/*
 * Starts the test by sending the data connections' cookies: the last one starts the
 * server's clock.
 */
static int iperf3_go(struct tcp_client *c)
{
	c->liveness = (struct liveness){ c->control, client_activity, c };
	c->go_ns = now_ns();
	for (u64 i = 0; i < c->set->nr_connected; i++)
		if (send(c->set->flows[i].fd, cookie, COOKIE_SIZE, 0) < 0)
			return hang_up(c, fail("a data connection broke: %m"));
	if (expect(c, TEST_START) || expect(c, TEST_RUNNING))
		return hang_up(c, ERR_FAILED);
	return 0;
}

static int iperf3_poll(struct tcp_client *c)
{
	if (wait_until(0, c->control))
		return hang_up(c, expect(c, NO_STATE));
	return peer_is_dead(&c->liveness) ? hang_up(c, fail("it went silent")) :
					    0;
}

static int take_streams(const struct iperf3_results *results, bool sends,
			struct tcp_side *figures)
{
	double bytes = 0, retransmits = 0, seconds = NAN;

	for_each(stream, results->streams) {
		struct tcp_traffic *flow = array_add(&figures->flows);

		if (!(stream->bytes >= 0))
			return fail("it sent a stream with no count of bytes");
		*(sends ? &flow->sent_bytes : &flow->received_bytes) =
			stream->bytes;
		if (sends && stream->retransmits >= 0)
			flow->socket.retransmits = stream->retransmits;
		bytes += stream->bytes;
		retransmits += flow->socket.retransmits;
		seconds = fmax(seconds, stream->end_time - stream->start_time);
	}
	figures->seconds = seconds > 0 ? seconds : NAN;
	*(sends ? &figures->sent_bytes : &figures->received_bytes) = bytes;
	figures->socket.retransmits = retransmits;
	figures->load.process_seconds = results->cpu_util_total / 100 * seconds;
	set_text(&figures->congestion, results->congestion_used);
	return 0;
}

int iperf3_decode(json_object *json, const struct tcp_test *test,
		  struct tcp_side *figures)
{
	DEFINE_LOCAL(iperf3_results, results);
	int err = json_decode(json, &results, NULL);

	json_object_put(json);
	if (err || results.streams.n != test->flows)
		return fail(
			"it reported on %zu streams, which is not our number",
			results.streams.n);
	err = take_streams(&results, test->pattern == PATTERN_REVERSE, figures);
	if (err)
		record_clear(figures);
	return err;
}

/* Sends empty results: the server requires the message, but no figures for streams. */
static int send_results(struct tcp_client *c)
{
	DEFINE_LOCAL(iperf3_results, ours);

	ours.cpu_util_total = 0;
	return send_record(c, &ours);
}

static int read_results(struct tcp_client *c, struct tcp_side *figures)
{
	json_object *json;
	int err = message_read(c->control, RESULTS_MAX, timeout(c), &json);

	return err ? err : iperf3_decode(json, &c->test, figures);
}

static int iperf3_stop(struct tcp_client *c, struct tcp_side *figures)
{
	double ours =
		((double)(now_ns() - c->go_ns) - (double)c->test.warmup_ns) /
		NSEC_PER_SEC;

	if (c->control < 0)
		return ERR_FAILED;
	if (announce(c, TEST_END) || expect(c, EXCHANGE_RESULTS) ||
	    send_results(c) || read_results(c, figures) ||
	    expect(c, DISPLAY_RESULTS) || announce(c, IPERF_DONE))
		return hang_up(c, ERR_FAILED);
	/*
	 * Discards the server's duration if it is well above ours. A delayed TEST_END
	 * adds idle time to it, so our count of ACKs is better.
	 */
	if (c->test.pattern != PATTERN_REVERSE &&
	    figures->seconds > ours + fmax(ours / 20, 1))
		figures->seconds = NAN;
	return hang_up(c, 0);
}

/* A server has nothing to prepare, and reports no intervals. */
int iperf3_step(struct tcp_client *c, int op, struct tcp_side *figures)
{
	if (op == TCP_OP_OPEN)
		return iperf3_open(c);
	if (op == TCP_OP_GO)
		return iperf3_go(c);
	if (op == TCP_OP_CHECK)
		return iperf3_poll(c);
	return op == TCP_OP_STOP ? iperf3_stop(c, figures) : 0;
}
