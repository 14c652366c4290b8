// SPDX-License-Identifier: GPL-2.0
/* libFuzzer targets for each parser. FUZZ_TARGET names the one to run. */
#include <sys/mman.h>
#include <unistd.h>

#include "agent/message.h"
#include "agent/link.h"
#include "cli/command.h"
#include "cli/pktgen/pktgen.h"
#include "output/output.h"
#include "output/render.h"
#include "raw/agent/agent.h"
#include "raw/frames/frames.h"
#include "tcp/client.h"

static FILE *nowhere;

static FILE *open_input(const char *text, size_t len)
{
	return lines_decode(must(fmemopen((void *)text, len, "r")));
}

/* What the options accept must also build, and be found by the receiver. */
static void build_frames(const struct call *call)
{
	DEFINE_LOCAL(sender_request, request);
	static struct module_sender sender;
	struct wr_stamp stamp;
	struct traffic t;

	for (const struct setting *s = call->setting;
	     s < call->setting + call->nr_settings; s++)
		if (s->group->per_stream)
			pair_set(&request.spec, s->opt->name, "%s",
				 s->text ?: "yes");
	sender.layout = (struct layout){};
	if (!traffic_from_options(&t, &request.spec) && !t.pcap &&
	    !frames_build(&t, "x", 1500, &sender)) {
		const struct frame_field *f = sender.layout.field;
		u8 *frame = sender.frameset.bytes;

		for (unsigned int i = 0; i < sender.layout.nr_fields; i++)
			be_put(frame + f[i].offset, f[i].width, f[i].first);

		if (!t.identical &&
		    !wr_stamp_find(frame + 14,
				   frame + sender.frameset.frames->len,
				   wr_be16(frame + 12), &stamp))
			abort();
	}
	frameset_free(&sender.frameset);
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
	memset(&call, 0, offsetof(struct call, section));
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
	DEFINE_LOCAL(import, result);
	FILE *in = open_input(text, len);

	pktgen_import(in, &result);
	fclose(in);
}

/* The module is given only frames that lie within their set. */
static void fuzz_capture(char *text, size_t len)
{
	int fd = memfd_create("capture", 0);
	struct capture capture = {};
	struct frameset *set = &capture.frameset;

	if (pwrite(fd, text, len, 0) != (ssize_t)len)
		abort();
	if (!capture_read(&capture, fd, "x"))
		for (size_t i = 0; i < set->nr_frames; i++)
			if (set->frames[i].len < WR_MIN_LEN ||
			    set->frames[i].offset + set->frames[i].len >
				    set->nr_bytes)
				abort();
	frameset_free(set);
}

static void decode_op(const struct op *op, json_object *message)
{
	void *request = record_new(op->request), *reply = record_new(op->reply);
	size_t memory = DECODE_MEMORY_MAX;
	struct traffic t;

	if (!json_decode_request(message, request) &&
	    op->request == sender_request_type)
		traffic_from_options(&t,
				     &((struct sender_request *)request)->spec);
	json_decode(message, reply, &memory);
	json_object_put(json_encode(reply));
	record_free(request);
	record_free(reply);
}

/* The message is taken as each request and each reply. No handler runs. */
static void fuzz_peer(char *text, size_t len)
{
	static const struct op greeting[] = {
		{ "hello", NULL, hello_type, hello_type },
		{ "status", NULL, nothing_type, reply_status_type },
		{}
	};
	static const struct op *const tables[] = { greeting, port_ops, raw_ops,
						   tcp_ops };
	json_object *message;

	if (message_decode(text, len, &message))
		return;
	json_object_object_del(message, "op");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct op *op = tables[i]; op->name; op++)
			decode_op(op, message);
	json_object_put(message);
}

static void fuzz_iperf3(char *text, size_t len)
{
	DEFINE_LOCAL(tcp_side, figures);
	const struct tcp_test test = { tcp_test_type, .pattern = len % 2,
				       .flows = 1 + len / 2 % 2 };
	json_object *json;

	if (!message_decode(text, len, &json))
		iperf3_decode(json, &test, &figures);
}

/* The command decides which keys are decoded, so it is set first. */
static void render_as(json_object *json, const char *command)
{
	DEFINE_LOCAL(result, result);
	size_t memory = DECODE_MEMORY_MAX;

	json_object_object_add(json, "command",
			       json_object_new_string(command));
	if (json_decode(json, &result, &memory))
		return;
	render_text(nowhere, &result);
	render_html(nowhere, &result);
	render_csv(nowhere, &result);
	render_junit(nowhere, &result);
}

static void fuzz_result(char *text, size_t len)
{
	json_object *json = json_tokener_parse(text);

	if (json_object_is_type(json, json_type_object))
		for (const struct command *const *c = commands; *c; c++)
			render_as(json, (*c)->name);
	json_object_put(json);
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
	{ "stamp", fuzz_stamp },     { "capture", fuzz_capture },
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
	warnings_clear();
	free(text);
	return 0;
}
