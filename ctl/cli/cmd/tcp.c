// SPDX-License-Identifier: GPL-2.0
/* The tcp command: one TCP test, or a sweep of them. */
#include "cli/options.h"
#include "judge/judge.h"
#include "output/output.h"
#include "study/study.h"

#define SWEEP_POINT_NS NSEC_PER_SEC

static int opt_sizes(const struct opt *opt, const char *text, void *to)
{
	char *request = must(strdup(text)), *response = request;
	u64 *size = to;
	int err;

	strsep(&response, ",");
	if (response && strspn(response, "0123456789") == 3 && *response == '0')
		err = refuse("'%s' is ambiguous: a comma parts REQUEST from "
			     "RESPONSE, so write numbers without one",
			     text);
	else
		err = parse_bytes(request, 1, TCP_SIZE_MAX, &size[NEAR]);
	if (!err)
		err = parse_bytes(response ?: request, 1, TCP_SIZE_MAX,
				  &size[FAR]);
	free(request);
	return err;
}

static int opt_name(const struct opt *opt, const char *text, void *to)
{
	if (!*text || snprintf(to, TCP_NAME_SIZE, "%s", text) >= TCP_NAME_SIZE)
		return refuse("'%s' is not an algorithm, such as cubic", text);
	return 0;
}

static int opt_warmup(const struct opt *opt, const char *text, void *to)
{
	if (!strcmp(text, "0") || !strcmp(text, "0s"))
		return 0;
	return opt_time(opt, text, to);
}

static int opt_goodput(const struct opt *opt, const char *text, void *to)
{
	double bps;

	if (opt_bps(opt, text, &bps))
		return ERR_REFUSED;
	*(u64 *)to = (u64)bps;
	return bps >= 1e3 && bps <= 1e12 ?
		       0 :
		       refuse("'%s' is not from 1k to 1000G", text);
}

static int opt_sweep(const struct opt *opt, const char *text, void *to)
{
	return sweep_parse(text, to);
}

#define OPT_TYPE struct tcp_study

struct tcp_args {
	struct tcp_study study; /* first, for the tables' offsets */
	struct marks marks;
};

static const struct opt path_opts[] = {
	OPT_TO(link),
	OPT_GATEWAY(link),
	OPT_RSH(link),
	OPT_FAR_PROGRAM(link),
	OPT_FORCE(link),
	OPT("port", "N", count, options.port,
	    "HOST's port (5301; for iperf3, 5201)", .min = 1, .max = 65535),
	OPT("data-port", "N", count, test.data_port,
	    "the far port for data, to suit a firewall (any)", .min = 1024,
	    .max = 65535),
	OPT("iperf3", NULL, flag, options.iperf3, "HOST runs 'iperf3 -s'"),
	OPT("src", "IP", text, options.address[NEAR], "the near end's address"),
	OPT("dst", "IP", text, options.address[FAR],
	    "with --to, the far end's"),
	OPT("ipv4", NULL, flag, options.ipv4, "use IPv4", .letter = '4'),
	OPT("ipv6", NULL, flag, options.ipv6, "use IPv6", .letter = '6'),
	OPT_SPEED(link),
	{}
};

static const struct opt traffic_opts[] = {
	OPT("pattern", "NAME", choice, test.pattern,
	    "stream (the default), reverse, duplex, rr or crr",
	    .choices = pattern_names),
	OPT("flows", "N", count, test.flows, "connections, up to 4096 (1)",
	    .letter = 'P', .min = 1, .max = TCP_FLOWS_MAX),
	OPT("rate", "RATE", goodput, test.rate_bps,
	    "the goodput to offer each way, over all flows: 50M (no limit)",
	    .letter = 'r'),
	OPT("size", "BYTES", sizes, test.size,
	    "of a write (128KiB); for rr and crr, REQUEST[,RESPONSE] (1)",
	    .letter = 's'),
	OPT("burst", "N", count, test.burst,
	    "requests in flight on each flow of rr (1)", .min = 1,
	    .max = TCP_BURST_MAX),
	OPT("time", "TIME", time, test.time_ns,
	    "how long to measure (10s; 1s for each point of a sweep)",
	    .letter = 't', .min = NSEC_PER_MSEC, .max = FOREVER),
	OPT("warmup", "TIME", warmup, test.warmup_ns,
	    "run this long before measuring (30 round trips, if that is 50ms or more)"),
	OPT("sweep", "KEY=LIST", sweep, sweep,
	    "repeat over size, flows, mss, buffers or cpus: size=1-64KiB"),
	OPT("reuse", NULL, flag, sweep.reuse,
	    "keep the connections from point to point"),
	OPT_PROBE(options.probe),
	{}
};

static const struct opt socket_opts[] = {
	OPT("sndbuf", "BYTES", bytes, test.sndbuf_bytes,
	    "send buffer (automatic)", .min = 1, .max = TCP_BUFFER_MAX),
	OPT("rcvbuf", "BYTES", bytes, test.rcvbuf_bytes,
	    "receive buffer (automatic)", .min = 1, .max = TCP_BUFFER_MAX),
	OPT("mss", "BYTES", bytes, test.mss_bytes,
	    "largest segment, options included", .min = TCP_MSS_LEAST,
	    .max = TCP_MSS_MOST),
	OPT("dscp", "N", count, test.dscp, "the class, both ways (0)",
	    .max = 63),
	OPT("nodelay", NULL, flag, test.nodelay, "turn Nagle's algorithm off"),
	OPT("congestion", "NAME", name, test.congestion,
	    "congestion control, such as cubic or bbr"),
	OPT("sendfile", NULL, flag, test.sendfile, "send with sendfile()"),
	OPT("zerocopy", NULL, flag, test.zerocopy, "send with MSG_ZEROCOPY"),
	{}
};

static const struct opt cpu_opts[] = {
	OPT("cpus", "LIST", list, test.cpus[NEAR],
	    "a thread on each (near the port, away from its interrupts)"),
	OPT("peer-cpus", "LIST", list, test.cpus[FAR],
	    "the same at the far end"),
	OPT("irq-cpus", "LIST", list, options.irq_cpus,
	    "move the port's interrupts there; with --to, both ports'"),
	{}
};

/* A swept setting that is also given would be ignored. */
static int check_sweep(const struct call *call,
		       const struct sweep_options *sweep)
{
	const char *name = sweep_name(sweep);

	if (!name)
		return sweep->reuse ? refuse("--reuse needs --sweep") : 0;
	if (call_has(call, "probe"))
		return refuse("--probe is for one test; leave out --sweep");
	if (call_has(call, name) ||
	    (!strcmp(name, "buffers") &&
	     (call_has(call, "sndbuf") || call_has(call, "rcvbuf"))))
		return refuse("--sweep sets the %s; leave the other option out",
			      name);
	return 0;
}

/* A stream has no round trips of its own, so probes are to time them. */
static int ready_marks(struct tcp_study *study, const struct marks *marks)
{
	if (!marks->max_latency_ns || has_transactions(study->test.pattern))
		return 0;
	if (study->sweep.axis || study->options.iperf3)
		return refuse(
			"--max-latency needs probes, which --%s does not have; use --pattern rr with wirerate serve",
			study->sweep.axis ? "sweep" : "iperf3");
	study->options.probe = true;
	return 0;
}

static int tcp_command(const struct call *call, struct result *result)
{
	struct tcp_args *all = call->args;
	struct tcp_study *args = &all->study;
	int err;

	if (check_sweep(call, &args->sweep) || ready_marks(args, &all->marks))
		return ERR_REFUSED;
	args->test.warmup_is_fixed = call_has(call, "warmup");
	args->link.dev = call->operand[0];
	if (args->sweep.axis && !call_has(call, "time"))
		args->test.time_ns = SWEEP_POINT_NS;
	err = study_tcp(args, output_observer(), &result->run);
	judge_tcp(&result->run);
	judge_probe(&result->run);
	return judge_outcome(result, &all->marks, 1,
			     err ? err : outcome_of_tcp(&result->run));
}

static const struct tcp_args defaults = { { .test = TCP_TEST_DEFAULTS },
					  NO_MARKS };

const struct command cmd_tcp = {
	.name = "tcp",
	.operands = "HOST | DEV --to PORT",
	.summary = "Measure TCP, with the kernel's socket statistics",
	.examples = "wirerate tcp far.example -P 8\n"
		    "wirerate tcp eth0 --to eth1 --pattern duplex\n"
		    "wirerate tcp eth2 --to root@far:eth2 --pattern rr\n"
		    "wirerate tcp far.example --sweep size=1-64KiB --nodelay\n"
		    "wirerate tcp far.example --iperf3\n",
	.min_operands = 1,
	.max_operands = 1,
	.groups = { { "Far end", path_opts },
		    { "Traffic", traffic_opts },
		    { "Sockets, at both ends", socket_opts },
		    { "Placement", cpu_opts },
		    { "Pass marks", tcp_mark_opts,
		      offsetof(struct tcp_args, marks) } },
	.defaults = &defaults,
	.size = sizeof(defaults),
	.is_run = true,
	.run = tcp_command,
};
