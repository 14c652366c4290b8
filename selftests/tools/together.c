// SPDX-License-Identifier: GPL-2.0
/*
 * together DEV PORT: sends raw frames at a fifth of the line and one TCP stream,
 * on one link under the one loop. Prints each interval and then the run, as JSON.
 */
#include <json-c/json.h>
#include <unistd.h>

#include "base/json.h"
#include "output/output.h"
#include "study/study.h"

#define TIME_NS (400 * NSEC_PER_MSEC)

static void print(const void *record, double done)
{
	json_object *json = json_encode(record);

	puts(json_object_to_json_string(json));
	json_object_put(json);
}

static int run_both(struct link *link, struct tcp_client *client,
		    struct run *run)
{
	const struct observer observer = { .interval_ns = TIME_NS / 4,
					   .progress = print };
	static struct traffic traffic;
	struct raw_job job = {
		.n = 1,
		.direction = { { link, NEAR, 1, &traffic } },
		.time_ns = TIME_NS,
		.wait_ns = TIME_NS,
		.reports = true,
	};
	struct tcp_test test = TCP_TEST_DEFAULTS;
	struct measurement *both[2];

	traffic_parse(&traffic, "size", "1518");
	traffic_parse(&traffic, "rate", "20%");
	test.time_ns = TIME_NS;
	both[0] = raw_measurement(&job, run);
	both[1] = tcp_measurement(client, &test, TCP_INTERVALS, run);
	return measure_all(both, ARRAY_SIZE(both), &observer);
}

int main(int argc, char **argv)
{
	static const struct tcp_options defaults;
	struct tcp_client *client = NULL;
	struct link link;
	DEFINE_LOCAL(run, run);
	int err;

	/* TCP's far end on this host is this program, started as a server. */
	if (argc == 3 && !strcmp(argv[1], "serve"))
		return execlp("wirerate", "wirerate", "serve", "--stdio", NULL);
	if (argc != 3)
		return 2;
	err = link_init(&link, &(struct link_options){ argv[1], argv[2] });
	if (!err)
		err = link_open(&link, LOCK_STUDY, output_observer());
	if (!err)
		err = tcp_open(&link, &defaults, &client);
	if (!err)
		err = run_both(&link, client, &run);
	if (err)
		fprintf(stderr, "together: %s\n", error_message());
	print(&run, 1);
	tcp_close(client, NULL);
	hosts_close();
	link_free(&link);
	return exit_status(err);
}
