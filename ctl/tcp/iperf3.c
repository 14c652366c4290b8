// SPDX-License-Identifier: GPL-2.0
/*
 * A far end that is a stock iperf3 server. Every connection starts with the
 * test's cookie. On the first one the server then announces each state in a
 * byte, and JSON is framed as ours is.
 */
#include <unistd.h>

#include "cli/interrupt.h"
#include "tcp/client.h"
#include "tcp/iperf3.h"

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
			      tcp_pattern_names[test->pattern]);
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

static u64 deadline(void)
{
	return now_ns() + PEER_TIMEOUT_NS;
}

/* After any failure the conversation is out of step, and so it is over. */
static int hang_up(struct tcp_client *c, int err)
{
	close(c->control);
	c->control = -1;
	if (err)
		error_prefix(err, "the iperf3 server at %s",
			     address_text(&c->site.remote).s);
	return err;
}

static int expect(const struct tcp_client *c, int wanted)
{
	u32 codes[2] = {};
	u8 state;

	if (stream_read(c->control, &state, 1, deadline()))
		return ERR_FAILED;
	if (state == wanted)
		return 0;
	if (state == ACCESS_DENIED)
		return fail("it is busy with another test; try later");
	if (state == SERVER_TERMINATE)
		return fail("it was stopped");
	if (state != SERVER_ERROR)
		return fail("it sent state %u, which is not iperf3's protocol",
			    state);
	stream_read(c->control, codes, sizeof(codes), deadline());
	return fail("it gave up with its error %u; its own output says why",
		    ntohl(codes[0]));
}

static int announce(const struct tcp_client *c, u8 state)
{
	return stream_write(c->control, &state, 1, deadline());
}

static int send_json(const struct tcp_client *c, json_object *o)
{
	int err = message_write(c->control, o, deadline());

	json_object_put(o);
	return err;
}

/* iperf3 takes a key's presence for "yes", whatever its value. */
static json_object *parameters(const struct tcp_test *test)
{
	bool reverse = test->pattern == PATTERN_REVERSE;
	u64 window = reverse ? test->sndbuf : test->rcvbuf;
	json_object *o = res_new();

	res_set_bool(o, "tcp", true);
	res_set_u64(o, "omit", test->warmup_ns / NSEC_PER_SEC);
	res_set_u64(o, "time",
		    test->time_ns > IPERF3_TIME_MAX_NS ?
			    0 :
			    DIV_ROUND_UP(test->time_ns, NSEC_PER_SEC));
	res_set_u64(o, "parallel", test->flows);
	res_set_u64(o, "len", test->size[reverse]);
	if (reverse)
		res_set_bool(o, "reverse", true);
	if (window)
		res_set_u64(o, "window", window);
	if (test->mss)
		res_set_u64(o, "MSS", test->mss);
	if (test->nodelay)
		res_set_bool(o, "nodelay", true);
	if (test->sendfile)
		res_set_u64(o, "zerocopy", 1);
	if (*test->congestion)
		res_set_str(o, "congestion", test->congestion);
	return o;
}

static int knock(struct tcp_client *c, unsigned int port)
{
	int fd = client_dial(c, port), err;

	if (fd < 0)
		return fd;
	c->control = fd;
	fill_random(cookie, COOKIE_SIZE - 1);
	for (int i = 0; i < COOKIE_SIZE - 1; i++)
		cookie[i] = (char)('a' + (u8)cookie[i] % 26);
	err = stream_write(fd, cookie, COOKIE_SIZE, deadline());
	err = err ?: expect(c, PARAM_EXCHANGE);
	return err ? hang_up(c, err) : 0;
}

static int iperf3_open(struct tcp_client *c)
{
	unsigned int port = c->path->port ?: IPERF3_PORT;
	int err = knock(c, port);

	for (int i = 0; err && c->nr_tests && i < RESTART_TRIES; i++) {
		usleep(RESTART_WAIT_US);
		err = knock(c, port);
	}
	if (err)
		return err;
	err = send_json(c, parameters(&c->test)) ?: expect(c, CREATE_STREAMS);
	if (err)
		return hang_up(c, err);
	/* One at a time, so that the server lists them in our order. */
	for (u64 i = 0; !err && i < c->test.flows; i++)
		err = end_connect(c->end, port, 1, false);
	return err;
}

/* The server's clock starts with the last cookie, so those go last. */
static int iperf3_go(struct tcp_client *c)
{
	int err = end_greet(c->end, cookie, COOKIE_SIZE);

	err = err ?: expect(c, TEST_START) ?: expect(c, TEST_RUNNING);
	return err ? hang_up(c, err) : 0;
}

static int iperf3_poll(struct tcp_client *c)
{
	return wait_until(0, c->control) ? hang_up(c, expect(c, NO_STATE)) : 0;
}

static int decode_streams(json_object *results, const struct tcp_test *test,
			  json_object *figures)
{
	bool sends = test->pattern == PATTERN_REVERSE;
	const char *key = sends ? "sent_bytes" : "received_bytes";
	json_object *flows = res_array(figures, "flows"), *stream;
	double bytes = 0, retransmits = 0, seconds = NAN;

	res_for_each(stream, results, "streams") {
		double resent = res_num(stream, "retransmits");
		json_object *flow = res_object(flows, NULL);

		if (!(res_num(stream, "bytes") >= 0))
			return fail("it sent a stream with no count of bytes");
		if (!sends || resent < 0)
			resent = NAN;
		res_set_num(flow, key, res_num(stream, "bytes"));
		res_set_num(res_object(flow, "socket"), "retransmits", resent);
		bytes += res_num(stream, "bytes");
		retransmits += resent;
		seconds = fmax(seconds, res_num(stream, "end_time") -
						res_num(stream, "start_time"));
	}
	res_set_num(figures, "seconds", seconds > 0 ? seconds : NAN);
	res_set_num(figures, key, bytes);
	res_set_num(res_object(figures, "socket"), "retransmits", retransmits);
	res_set_num(res_object(figures, "load"), "process_seconds",
		    res_num(results, "cpu_util_total") / 100 * seconds);
	res_set_str(figures, "congestion", res_str(results, "congestion_used"));
	return 0;
}

int iperf3_decode(const void *text, size_t len, const struct tcp_test *test,
		  json_object **figures)
{
	json_object *results;
	int err = message_decode(text, len, &results);

	*figures = res_new();
	if (!err && res_len(results, "streams") != test->flows)
		err = fail(
			"it reported on %zu streams, which is not our number",
			res_len(results, "streams"));
	err = err ?: decode_streams(results, test, *figures);
	json_object_put(results);
	if (err) {
		json_object_put(*figures);
		*figures = NULL;
	}
	return err;
}

/* The server insists on the client's results, but has no need of streams. */
static json_object *our_results(void)
{
	json_object *o = res_new();

	res_set_u64(o, "cpu_util_total", 0);
	res_set_u64(o, "cpu_util_user", 0);
	res_set_u64(o, "cpu_util_system", 0);
	res_set_u64(o, "sender_has_retransmits", 0);
	res_array(o, "streams");
	return o;
}

static int read_results(const struct tcp_client *c, json_object **figures)
{
	char *text;
	u32 len;
	int err;

	if (stream_read(c->control, &len, sizeof(len), deadline()))
		return ERR_FAILED;
	len = ntohl(len);
	if (len > RESULTS_MAX)
		return fail("it sent results of more than 1 MiB");
	text = must(malloc(len + 1));
	err = stream_read(c->control, text, len, deadline());
	err = err ?: iperf3_decode(text, len, &c->test, figures);
	free(text);
	return err;
}

static int iperf3_stop(struct tcp_client *c, bool reuse, json_object **figures)
{
	int err;

	if (c->control < 0)
		return fail("%s", error_message());
	err = announce(c, TEST_END) ?: expect(c, EXCHANGE_RESULTS);
	err = err ?: send_json(c, our_results()) ?: read_results(c, figures);
	err = err ?: expect(c, DISPLAY_RESULTS) ?: announce(c, IPERF_DONE);
	return hang_up(c, err);
}

const struct remote remote_iperf3 = {
	.open = iperf3_open,
	.go = iperf3_go,
	.check = iperf3_poll,
	.stop = iperf3_stop,
};
