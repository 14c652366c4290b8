// SPDX-License-Identifier: GPL-2.0
/* What the tcp command measures: one test, or a sweep. */
#include "study/trial.h"
#include "sys/port.h"

#define SMALL_MESSAGE 1024

/*
 * With one small message in flight only one end works at a time, and where no
 * cable parts them a second CPU would only add the cost of waking it. Sweeps do
 * not ask, since their points must be placed alike.
 */
static int run_one(struct tcp_client *client, const struct tcp_study *study,
		   const struct observer *observer, struct run *run)
{
	struct tcp_test test = study->test;
	struct prober *prober = NULL;
	int err = 0;

	test.share_cpu = !study->link.to && test.pattern == PATTERN_RR &&
			 test_takes_turns(&test) &&
			 MAX(test.size[NEAR], test.size[FAR]) <= SMALL_MESSAGE;
	if (study->options.probe)
		err = tcp_prober(client, &test, &prober);
	if (!err)
		err = measure_probed(tcp_measurement(client, &test,
						     TCP_INTERVALS, run),
				     prober, run, observer);
	prober_close(prober);
	return err;
}

/* Only the connection shows which port leads to a server. */
static int describe_own_port(struct link *link, struct run *run,
			     struct inspection *equipment)
{
	const char *dev = run->tcp.side[NEAR].port.dev;
	struct port_info *info = &link->end[NEAR].port;
	struct inspected_port *own;
	struct port port;

	if (!dev || port_find(dev, &port))
		return 0;
	if (equipment) {
		own = array_add(&equipment->ports);
		inspect_port(&port, own);
		judge_port(own);
	}
	set_text(&info->dev, dev);
	info->link_bps = port.link_bps;
	info->modes = port_modes(&port);
	return link_note_speed(link, run);
}

int study_tcp(const struct tcp_study *study, const struct observer *observer,
	      struct run *run)
{
	/* A server's name is no port's, so that link has no ends to open. */
	struct link link = { study->link,
			     .end = { { .port = UNKNOWN(port_info) },
				      { .port = UNKNOWN(port_info) } } };
	struct tcp_client *client = NULL;
	int err;

	if (study->sweep.axis)
		err = sweep_check(study);
	else
		err = tcp_check(&study->link, &study->options, &study->test);
	if (!err && study->link.to)
		err = link_init(&link, &study->link);
	if (!err)
		err = link_open(&link, LOCK_SHARED, observer);
	if (!err && study->link.to)
		err = link_note_speed(&link, run);
	if (!err)
		study_describe(&link, observer);
	if (!err)
		err = tcp_open(&link, &study->options, &client);
	if (!err)
		err = (study->sweep.axis ? sweep_run : run_one)(client, study,
								observer, run);
	if (!err && !study->link.to)
		err = describe_own_port(&link, run, observer->equipment);
	tcp_close(client, &run->gateways);
	err = routed_connection(&link, err);
	link_free(&link);
	run->measured = !err;
	return err;
}
