// SPDX-License-Identifier: GPL-2.0
/* libFuzzer targets for each parser. FUZZ_TARGET names the one to run. */
#include "cli/start.h"
#include "cmd/commands.h"
#include "judge/verdict.h"
#include "peer/message.h"
#include "peer/target.h"
#include "pktgen/pktgen.h"
#include "traffic/traffic.h"
#include "render/html.h"
#include "render/output.h"
#include "tcp/iperf3.h"

static FILE *nowhere;

static FILE *open_input(const char *text, size_t len)
{
	return must(fmemopen((void *)text, len, "r"));
}

/* What the options accept must also build, and be found by the receiver. */
static void build_frames(const struct call *call)
{
	static struct module_sender sender;
	json_object *spec = res_new();
	struct wr_stamp stamp;
	struct traffic t;

	for (const struct setting *s = call->setting;
	     s < call->setting + call->nr_settings; s++)
		res_set_str(spec, s->opt->name, s->text ?: "yes");
	sender.layout = (struct layout){};
	if (!traffic_from_spec(&t, spec) && !t.pcap &&
	    !frames_build(&t, "x", 1500, &sender)) {
		const struct field *f = sender.layout.field;
		u8 *frame = sender.deck.bytes;

		for (unsigned int i = 0; i < sender.layout.nr_fields; i++)
			be_put(frame + f[i].offset, f[i].width, f[i].first);

		if (!t.identical &&
		    !wr_stamp_find(frame + 14, frame + sender.deck.frames->len,
				   wr_be16(frame + 12), &stamp))
			abort();
	}
	deck_free(&sender.deck);
	json_object_put(spec);
}

/* A command line, with a newline between words. It is only parsed. */
static void fuzz_options(char *text, size_t len)
{
	char *argv[65] = {}, *name = strsep(&text, "\n");
	static struct call call;
	struct target target;
	int argc = 0;

	/* That would read a file of the fuzzer's choosing. */
	if (text && strstr(text, "profile"))
		return;
	while (text && argc < 64)
		argv[argc++] = strsep(&text, "\n");
	memset(&call, 0, offsetof(struct call, stream));
	call.command = command_find(name);
	target_parse(name, &target);
	if (!call.command)
		command_unknown(name);
	else if (!call_parse(&call, argc, argv) && call.command == &cmd_send)
		build_frames(&call);
	call_free(&call);
	output = (struct output){};
}

static void fuzz_profile(char *text, size_t len)
{
	FILE *in = open_input(text, len);
	char *argv[] = { NULL };
	static struct call call;

	memset(&call, 0, offsetof(struct call, operand));
	call.command = &cmd_send;
	call_parse(&call, 0, argv);
	if (!profile_read(&call, in))
		build_frames(&call);
	call_free(&call);
	output = (struct output){};
	fclose(in);
}

static void fuzz_pktgen(char *text, size_t len)
{
	json_object *result = res_new();
	FILE *in = open_input(text, len);

	pktgen_import(in, result);
	json_object_put(result);
	fclose(in);
}

static void fuzz_peer(char *text, size_t len)
{
	json_object *message = NULL;
	struct tcp_test test;
	struct traffic t;

	if (message_decode(text, len, &message))
		return;
	test_decode(res_get(message, "test") ?: message, &test);
	traffic_from_spec(&t, res_get(message, "spec"));
	json_object_put(message);
}

static void fuzz_iperf3(char *text, size_t len)
{
	const struct tcp_test test = { .pattern = len % 2,
				       .flows = 1 + len / 2 % 2 };
	json_object *figures = NULL;

	iperf3_decode(text, len, &test, &figures);
	json_object_put(figures);
}

static void fuzz_result(char *text, size_t len)
{
	json_object *result = json_tokener_parse(text);

	if (json_object_is_type(result, json_type_object)) {
		for (const struct command *const *c = commands; *c; c++)
			if ((*c)->print)
				(*c)->print(nowhere, result);
		render_html(nowhere, result);
	}
	json_object_put(result);
}

/* The first two bytes are the Ethernet type. */
static void fuzz_stamp(char *text, size_t len)
{
	u8 *frame = memcpy(must(malloc(len)), text, len);
	static struct wr_track track = { .timed = true };
	struct wr_stamp stamp;

	if (len > 2 &&
	    wr_stamp_find(frame + 2, frame + len, wr_be16(frame), &stamp)) {
		if (stamp.payload - frame - 2 > WR_STAMP_REACH)
			abort();
		wr_track_add(&track, &stamp, len, track.last_ns + 1);
	}
	free(frame);
}

static const struct {
	const char *name;
	void (*run)(char *text, size_t len);
} targets[] = {
	{ "options", fuzz_options }, { "profile", fuzz_profile },
	{ "pktgen", fuzz_pktgen },   { "peer", fuzz_peer },
	{ "iperf3", fuzz_iperf3 },   { "result", fuzz_result },
	{ "stamp", fuzz_stamp },
};

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	static size_t i;
	char *text;

	while (!nowhere &&
	       strcmp(targets[i].name, getenv("FUZZ_TARGET") ?: "") != 0)
		if (++i == ARRAY_SIZE(targets))
			abort();
	nowhere = nowhere ?: must(fopen("/dev/null", "w"));
	if (!len)
		return 0;
	text = memcpy(must(calloc(1, len + 1)), data, len);
	targets[i].run(text, len);
	free(text);
	return 0;
}
