// SPDX-License-Identifier: GPL-2.0
/* Two ends of different versions, and the requests that a session takes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/message.h"
#include "agent/link.h"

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

static struct timeout timeout(void)
{
	return timeout_in(HOST_TIMEOUT_NS, NULL);
}

/* Takes over @message. */
static void say_json(json_object *message)
{
	assert_non_null(message);
	assert_int_equal(message_write(fds[SCRIPTED], message, timeout()), 0);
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
		if (message_read(fds[SCRIPTED], MESSAGE_REPLY_MAX, timeout(),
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

static void a_far_end_of_another_version_is_asked_nothing(void **state)
{
	struct host *host;

	connect_ends();
	say("{'ok':false,'error':'no','protocol':1,'supports':['raw-port']}");
	assert_int_equal(host_adopt(fds[TESTED], "far", &host), ERR_FAILED);
	assert_non_null(strstr(
		error_message(),
		"far speaks protocol version 1, and this one version 2; install"));
	expect_heard("{'op':'hello','protocol':2}");
	expect_no_more();
}

static unsigned int handled;

static int on_count(const void *request, void *reply)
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

static void a_session_takes_only_what_it_knows(void **state)
{
	static const struct op ops[] = { { "count", on_count, flow_limit_type,
					   nothing_type, .public = true },
					 {} };
	static const struct op *const tables[] = { ops, NULL };
	struct session session = { tables, .deadline = FOREVER };

	connect_ends();
	session.in = fds[TESTED];
	session.out = fds[TESTED];
	say("{'op':'hello','protocol':2,'novel':true}");
	say("{'op':'count','novel':1}");
	say("{'op':'count','pps':{'novel':1}}");
	say("{'op':'novel'}");
	say("{'op':'count','pps':{'low':1}}");
	shutdown(fds[SCRIPTED], SHUT_WR);
	assert_int_equal(session_run(&session), 0);
	close(fds[TESTED]);

	assert_int_equal(handled, 1);
	expect_heard("{'ok':true,'protocol':2}");
	expect_refusal("'novel' is not a key");
	expect_refusal("'novel' is not a key");
	expect_refusal("'novel' is not a request");
	expect_heard("{'ok':true}");
	expect_no_more();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_far_end_of_another_version_is_asked_nothing),
		cmocka_unit_test(a_session_takes_only_what_it_knows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
