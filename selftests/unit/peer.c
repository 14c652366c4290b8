// SPDX-License-Identifier: GPL-2.0
/* What a client sends to far ends of other releases, and what a session takes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/message.h"
#include "agent/peer.h"
#include "raw/agent.h"
#include "tcp/client.h"

/* cmocka has a fail() of its own. */
#undef fail
#include <cmocka.h>

#include "parse.h"

/*
 * The scripted end says all that it will before the other begins, and reads
 * after that has gone. So no test depends on timing.
 */
enum {
	SCRIPTED,
	TESTED
};

static int fds[2];

static void connect_ends(void)
{
	assert_int_equal(
		socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, fds), 0);
}

static struct patience patience(void)
{
	return patience_of(HOST_TIMEOUT_NS, NULL);
}

/* Takes over @message. */
static void say_json(json_object *message)
{
	assert_non_null(message);
	assert_int_equal(message_write(fds[SCRIPTED], message, patience()), 0);
	json_object_put(message);
}

static void say(const char *text)
{
	say_json(json_tokener_parse(text));
}

/* The next message that is no heartbeat; NULL after the last. */
static json_object *hear(void)
{
	json_object *message = NULL;

	while (!message)
		if (message_read(fds[SCRIPTED], MESSAGE_REPLY_MAX, patience(),
				 &message))
			break;
	return message;
}

static void expect_heard(const char *text)
{
	json_object *want = json_tokener_parse(text), *got = hear();

	if (!want || !json_object_equal(want, got))
		fail_msg("heard %s, not %s", json_object_to_json_string(got),
			 text);
	json_object_put(want);
	json_object_put(got);
}

static void expect_no_more(void)
{
	assert_null(hear());
	close(fds[SCRIPTED]);
}

/* Lists @op and the keys of its request, all but @lacking. */
static void support(struct hello *hello, const char *op,
		    const struct record *table, const char *lacking)
{
	for_each_field(f, table) {
		if (!text_is(field_key(f), lacking))
			line_add(&hello->supports, "%s.%s", op, field_key(f));
		if (f->kind == FIELD_PART)
			support(hello, op, f->type(), lacking);
	}
}

/* A far end that has only @op, without the key @lacking; with no @op, release 1.0. */
static struct peer *far_end(const struct op *op, const char *lacking)
{
	DEFINE_LOCAL(hello, hello);
	struct peer *peer;

	hello.protocol = PEER_PROTOCOL;
	if (op) {
		line_add(&hello.supports, "%s", op->name);
		support(&hello, op->name, op->request(), lacking);
	}
	connect_ends();
	assert_int_equal(message_reply(fds[SCRIPTED], json_encode(&hello, NULL),
				       0, patience()),
			 0);
	assert_int_equal(peer_adopt(fds[TESTED], "far", &peer), 0);
	expect_heard("{'op':'hello','protocol':1}");
	return peer;
}

/* If @answered, the far end agrees to it. */
static int call(struct peer *peer, const struct op *op, const void *request,
		bool answered)
{
	void *reply = record_new(op->reply);
	int err;

	if (answered)
		say("{'ok':true}");
	err = peer_call(peer, op, request, reply);
	record_free(reply);
	return err;
}

#define HINTS \
	"{'dev':'eth0','receives':true,'alone':true,'study':true,'xdp':true}"

static void release_1_0_is_sent_no_added_key(void **state)
{
	DEFINE_LOCAL(receiver_request, receiver);
	DEFINE_LOCAL(port_request, port);
	struct peer *peer = far_end(NULL, NULL);

	parse_into(&port, HINTS);
	parse_into(
		&receiver,
		"{'check_all':true,'learn':[{'src':1,'dst':2,'once':true}]}");
	assert_false(peer_supports(peer, FEATURE_RANDOM_PAYLOAD));
	assert_int_equal(call(peer, &port_ops[OP_PORT], &port, true), 0);
	assert_int_equal(call(peer, &raw_ops[RAW_RECEIVER], &receiver, true),
			 0);
	peer_close(peer);
	expect_heard("{'op':'raw-port','dev':'eth0','force':false}");
	expect_heard(
		"{'op':'raw-receiver','port':0,'streams':0,'same_clock':false,"
		"'groups':[],'learn':[{'src':1,'dst':2}]}");
	expect_no_more();
}

/* A request with a key that is new, and is more than a hint. */
struct novel {
	record_type *type;
	bool needed;
};

static const struct record *novel_type(void)
{
	static const struct field fields[] = { { "needed", "", FIELD_FLAG,
						 offsetof(struct novel, needed),
						 .added = true },
					       {} };
	static struct record table = { "novel", sizeof(struct novel), fields };

	return &table;
}

static void release_1_0_is_not_asked_what_it_would_ignore(void **state)
{
	static const struct op op = { "op", NULL, novel_type, nothing_type };
	struct peer *peer = far_end(NULL, NULL);

	assert_int_equal(call(peer, &op, &(struct novel){ novel_type, true },
			      false),
			 ERR_REFUSED);
	assert_non_null(strstr(error_message(), "'needed'"));
	assert_int_equal(call(peer, &op, &(struct novel){ novel_type }, true),
			 0);
	peer_close(peer);
	expect_heard("{'op':'op'}");
	expect_no_more();
}

static void a_lacking_key_is_refused_only_if_it_is_needed(void **state)
{
	DEFINE_LOCAL(tcp_request, request);
	const struct op *op = &tcp_ops[TCP_OP_OPEN];
	struct peer *peer = far_end(op, "zerocopy");
	json_object *heard, *test;

	request.test = (struct tcp_test)TCP_TEST_DEFAULTS;
	request.test.zerocopy = true;
	assert_int_equal(call(peer, op, &request, false), ERR_REFUSED);
	assert_non_null(
		strstr(error_message(), "far does not support 'zerocopy'"));
	request.test.zerocopy = false;
	request.test.flows = 3;
	assert_int_equal(call(peer, op, &request, true), 0);
	peer_close(peer);
	heard = hear();
	test = json_object_object_get(heard, "test");
	assert_int_equal(
		json_object_get_int(json_object_object_get(test, "flows")), 3);
	assert_false(json_object_object_get_ex(test, "zerocopy", NULL));
	json_object_put(heard);
	expect_no_more();
}

static void a_lacking_op_is_refused(void **state)
{
	struct peer *peer = far_end(&tcp_ops[TCP_OP_OPEN], NULL);

	assert_int_equal(call(peer, &tcp_ops[TCP_OP_GO], BLANK(tcp_request),
			      false),
			 ERR_REFUSED);
	assert_non_null(strstr(error_message(), "'tcp-go'"));
	assert_false(peer_lost(peer));
	peer_close(peer);
	expect_no_more();
}

static void a_lacking_hint_is_dropped(void **state)
{
	DEFINE_LOCAL(port_request, port);
	struct peer *peer = far_end(&port_ops[OP_PORT], "alone");

	assert_int_equal(call(peer, &port_ops[OP_PORT],
			      parse_into(&port, HINTS), true),
			 0);
	peer_close(peer);
	expect_heard(
		"{'op':'raw-port','dev':'eth0','force':false,'receives':true,"
		"'study':true,'xdp':true}");
	expect_no_more();
}

static unsigned int handled;

static int on_count(const struct session *session, const void *request,
		    void *reply)
{
	handled++;
	return 0;
}

static void expect_refusal(const char *words)
{
	DEFINE_LOCAL(reply_status, status);
	json_object *heard = hear();

	assert_int_equal(json_decode_request(heard, &status), 0);
	assert_true(status.ok.no && status.refused);
	assert_non_null(strstr(status.error, words));
	json_object_put(heard);
}

static void a_session_takes_only_what_it_lists(void **state)
{
	static const struct op ops[] = { { "count", on_count, flow_limit_type,
					   nothing_type, .public = true },
					 {} };
	static const struct op *const tables[] = { ops, NULL };
	struct session session = { tables, .deadline = FOREVER };

	connect_ends();
	session.in = fds[TESTED];
	session.out = fds[TESTED];
	say("{'op':'hello','protocol':1,'novel':true}");
	say("{'op':'count','novel':1}");
	say("{'op':'count','pps':{'novel':1}}");
	say("{'op':'novel'}");
	say("{'op':'count','pps':{'low':1}}");
	shutdown(fds[SCRIPTED], SHUT_WR);
	assert_int_equal(session_run(&session), 0);
	close(fds[TESTED]);

	assert_int_equal(handled, 1);
	expect_heard(
		"{'ok':true,'protocol':1,'supports':['random-payload','count',"
		"'count.goodput_bps','count.low','count.high',"
		"'count.pps','count.low','count.high']}");
	expect_refusal("does not know 'novel'");
	expect_refusal("does not know 'novel'");
	expect_refusal("'novel' is not a request");
	expect_heard("{'ok':true}");
	expect_no_more();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(release_1_0_is_sent_no_added_key),
		cmocka_unit_test(release_1_0_is_not_asked_what_it_would_ignore),
		cmocka_unit_test(a_lacking_key_is_refused_only_if_it_is_needed),
		cmocka_unit_test(a_lacking_op_is_refused),
		cmocka_unit_test(a_lacking_hint_is_dropped),
		cmocka_unit_test(a_session_takes_only_what_it_lists),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
