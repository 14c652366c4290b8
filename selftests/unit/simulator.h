/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A host with two ports, eth0 and eth1, and a path between them. It stands in
 * for job_run(), and works out by arithmetic what a run would count. Include
 * this after cmocka.h.
 */
#ifndef WR_UNIT_SIMULATOR_H
#define WR_UNIT_SIMULATOR_H

#include "parse.h"
#include "raw/job.h"
#include "traffic/traffic.h"

/* A zero is no limit, and no fault. Shares are of the line, or of the frames. */
struct simulation {
	double link_bps, core_pps;
	unsigned int cpus;
	double bus_share; /* for the two ways together */
	double duplex_loss; /* only while both ways run */
	struct simulated_way {
		double hop_share, hop_buffer; /* frames */
		double receiver_share;
		double loss, corrupt, crc;
		double delay_ns;
		bool uncounted, unchecked;
	} way[2];
	unsigned int stalled_trial; /* counts from 1; the sender loses 2% of it */
	unsigned int trials;
};

static struct simulation sim;

static double or_endless(double limit)
{
	return limit ?: INFINITY;
}

/* Any share of the frames, to a whole number whose mean is right. */
static double draw(double frames, double share)
{
	return floor(frames * share +
		     (double)(wr_random(1, sim.trials) >> 11) / 0x1p53);
}

static void simulate_receiver(json_object *port, const struct job *job,
			      size_t from, double line)
{
	const struct simulated_way *w = &sim.way[from];
	double frames = res_num(port, "tx.frames"),
	       seconds = res_num(port, "tx.seconds");
	double hop = line * or_endless(w->hop_share);
	double excess = floor(fmax(frames - hop * seconds, 0)),
	       queued = fmin(excess, w->hop_buffer);
	double span = seconds + queued / hop, left = frames - excess + queued;
	double dropped = floor(
		fmax(left - line * or_endless(w->receiver_share) * span, 0));
	double crc = draw(left, w->crc), corrupt = draw(left, w->corrupt);
	double got =
		left - dropped - crc - corrupt -
		draw(left, w->loss + (job->nr_paths > 1) * sim.duplex_loss);
	json_object *rx = res_set(
		port, "rx",
		parse("{'dev':'eth%d','nic':{'rx_overruns':%.0f},'latency_ns':{'min':%f,'p99':%f}}",
		      !from, dropped, w->delay_ns,
		      w->delay_ns + 1e9 * queued / hop));

	res_set_num(rx, "frames", got);
	res_set_num(rx, "checked", w->unchecked ? 0 : got);
	res_set_num(rx, "corrupt", corrupt);
	res_set_num(rx, "crc_errors", crc);
	res_set_num(rx, "lost", w->uncounted ? NAN : frames - got);
	res_set_num(rx, "lost_percent", 100 * res_num(rx, "lost") / frames);
	res_set_num(rx, "seconds", span);
	res_set_num(rx, "line_percent", 100 * got / span / line);
	res_set_num(rx, "delay_growth_percent",
		    queued < excess ? 0 : 100 * queued / frames);
	res_set_num(rx, "busiest_interrupt_seconds", dropped ? span : 0);
}

/* Unless it is told otherwise, the planner trusts a core with 3 Mpps. */
static void simulate_port(json_object *ports, const struct job *job,
			  const struct path *path)
{
	json_object *spec = res_at(path->specs, "", 0), *port, *list;
	double size = strtod(res_str(spec, "size"), NULL),
	       line = wire_pps(sim.link_bps, size);
	double bus = line * or_endless(sim.bus_share) / job->nr_paths;
	size_t from = !strcmp(path->from.dev, "eth1");
	double asked, workers, cores, pps, frames;
	static struct traffic t;

	assert_int_equal(traffic_from_spec(&t, spec), 0);
	asked = t.rate.value * (t.rate.unit == RATE_PPS ? 1 : line / 100);
	workers = t.queues.n ?:
			       fmin(ceil(asked / 3e6),
				    (double)sim.cpus / job->nr_paths);
	cores = workers * or_endless(sim.core_pps);
	pps = fmin(fmin(asked, bus), cores) *
	      (sim.trials == sim.stalled_trial ? 0.98 : 1);
	frames = t.count ? (double)t.count :
			   round(pps * (double)job->time_ns / 1e9);
	port = res_set(
		ports, NULL,
		parse("{'dev':'%s','end':'time','link_bps':%f,'tx':{'frames':%.0f,'seconds':%.9f,"
		      "'pps':%f,'size_bytes':%f,'line_percent':%f},"
		      "'streams':[{'asked':{'pps':%f},'tx':{'seconds':1,'behind_seconds':%f}}]}",
		      path->from.dev, sim.link_bps, frames, frames / pps, pps,
		      size, 100 * pps / line, asked, 1 - pps / asked));
	list = res_array(port, "workers");
	for (int i = 0; i < workers; i++)
		res_set(list, NULL,
			parse("{'cpu':%d,'queue':%d,'idle_percent':%f,'blocked_percent':%d}",
			      i, i, 100 - 100 * pps / cores,
			      pps == bus ? 90 : 0));
	simulate_receiver(port, job, from, line);
}

static int simulate(const struct job *job, struct hosts *hosts,
		    json_object *result)
{
	json_object *ports = res_array(result, "ports");

	sim.trials++;
	for (unsigned int i = 0; i < job->nr_paths; i++)
		simulate_port(ports, job, &job->path[i]);
	return 0;
}

#endif
