// SPDX-License-Identifier: GPL-2.0
#include "cli/format.h"
#include "judge/outcome.h"

/* A driver may take this long to report the last frame, at any rate. */
#define RELEASE_SECONDS 0.002

/* A port's own fault comes first, since it ends the others too. */
static const struct {
	const char *end, *what;
} endings[] = {
	{ "device-removed", "the device was removed" },
	{ "device-moved", "the device was moved to another namespace" },
	{ "link-down", "the link was taken down" },
	{ "queue-removed", "a queue in use was removed" },
	{ "mtu-lowered", "the MTU was lowered below the frame size" },
	{ "offload-disabled", "an offload in use was turned off" },
	{ "stalled", "the queue stalled: the driver took no frame for 3 s" },
	{ "carrier-lost",
	  "the carrier was lost, or the adapter reset; the last frames may not have left" },
	{ "cpu-offline", "a worker's CPU went offline" },
	{ "suspend", "the machine was suspended" },
	{ "interrupted", "interrupted" },
	{ "stopped",
	  "stopped by 'wirerate stop', or after a fault at the far end" },
	{ "other-port", "another port of the run failed" },
};

static int early_end(json_object *port, const char *dev, size_t ending)
{
	const char *end = endings[ending].end;
	double queue = 0;
	json_object *w;

	res_for_each(w, port, "workers")
		queue = fmax(queue, res_num(w, "queue"));
	error_set("%s: ended early: %s", dev, endings[ending].what);
	if (!strcmp(end, "queue-removed"))
		error_set("%s (queue %.0f)", error_message(), queue);
	if (!strcmp(end, "mtu-lowered"))
		error_set("%s (MTU %.0f, frames of %.0f bytes)",
			  error_message(), res_num(port, "tx.nic.mtu"),
			  res_num(port, "tx.size_bytes"));
	if (!strcmp(end, "stalled") && res_u64(port, "tx.dropped"))
		error_set("%s, and dropped %s offers", error_message(),
			  COUNT(port, "tx.dropped"));
	return ERR_FAILED;
}

/* No real adapter is known to segment small frames well, so it is checked. */
static int check_offload(json_object *port)
{
	double ours = res_num(port, "tx.frames"),
	       nic = res_num(port, "tx.nic_frames");
	double host = fmax(res_num(port, "tx.nic.host_frames"), 0);

	if (!res_is(port, "engine", "offload") ||
	    (nic >= ours && nic <= ours + host))
		return 0;
	return fail(
		"%s: the adapter counted %s frames for our %s and %s of the host's own, so it does not segment as asked; use --engine pool",
		text_of(port, "dev"), fmt_count(nic).s, fmt_count(ours).s,
		fmt_count(host).s);
}

int outcome_of_ends(json_object *result)
{
	json_object *port;
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		res_for_each(port, result, "ports") {
			if (res_is(port, "end", endings[i].end))
				return early_end(port, text_of(port, "dev"), i);
			if (res_is(port, "rx.end", endings[i].end))
				return early_end(port, text_of(port, "rx.dev"),
						 i);
		}
	}
	res_for_each(port, result, "ports") {
		if (!res_is(port, "end", "count") &&
		    !res_is(port, "end", "time"))
			return fail("%s: ended early: %s", text_of(port, "dev"),
				    text_of(port, "end"));
		if (res_get(port, "tx") && !res_u64(port, "tx.frames"))
			return fail("%s: the driver accepted no frame",
				    text_of(port, "dev"));
		err = err ?: check_offload(port);
	}
	return err;
}

bool missed_its_rate(json_object *stream)
{
	return res_num(stream, "tx.behind_seconds") >
	       fmax(res_num(stream, "tx.seconds") / 100, RELEASE_SECONDS);
}

static int check_rate(json_object *port, json_object *stream)
{
	const char *unit = res_get(stream, "asked.wire_bps") ? "wire_bps" :
							       "pps";
	double asked = res_num(res_get(stream, "asked"), unit);
	double got = res_num(res_get(stream, "tx"), unit);
	double behind = res_num(stream, "tx.behind_seconds");

	if (!missed_its_rate(stream))
		return 0;
	if (!(got < 0.99 * asked))
		return fail("%s: missed the rate: fell %s behind its schedule",
			    text_of(port, "dev"),
			    fmt_ns(behind * NSEC_PER_SEC).s);
	unit = *unit == 'w' ? "b/s" : "pps";
	return fail("%s: missed the rate: sent %s of the %s asked (%s)",
		    text_of(port, "dev"), fmt_si(got, unit).s,
		    fmt_si(asked, unit).s, fmt_percent(100 * got / asked).s);
}

static int nothing_arrived(json_object *port)
{
	const char *dev = text_of(port, "rx.dev");

	if (res_u64(port, "rx.corrupt"))
		return fail("every frame that arrived on %s was corrupt", dev);
	if (res_u64(port, "rx.crc_errors"))
		return fail(
			"nothing arrived on %s but %s frames with a bad CRC; try another cable",
			dev, COUNT(port, "rx.crc_errors"));
	if (res_u64(port, "rx.other"))
		return fail(
			"nothing of ours arrived on %s, only %s other frames; check the cable and the switch's VLANs, and for frames with no stamp give --dst-mac",
			dev, COUNT(port, "rx.other"));
	return fail(
		"nothing arrived on %s; check that the cable or switch joins these ports, that the switch passes this VLAN and address, and that every MTU on the way holds the frames",
		dev);
}

int outcome_of_arrivals(json_object *result)
{
	json_object *port;

	res_for_each(port, result, "ports")
		if (res_get(port, "rx") && !res_u64(port, "rx.frames"))
			return nothing_arrived(port);
	return 0;
}

int outcome_of_run(json_object *result)
{
	int err = outcome_of_arrivals(result);
	json_object *port, *stream;

	res_for_each(port, result, "ports")
		res_for_each(stream, port, "streams")
			err = err ?: check_rate(port, stream);
	return err;
}

int outcome_of_trials(json_object *result)
{
	json_object *trial, *port, *first = NULL;
	double corrupt = 0;

	res_for_each(trial, result, "trials") {
		res_for_each(port, trial, "ports") {
			corrupt += (double)res_u64(port, "rx.corrupt");
			if (corrupt && !first)
				first = port;
		}
	}
	if (!first)
		return 0;
	return fail(
		"%s frames arrived corrupt, the first of them from %s to %s at %s bytes",
		fmt_count(corrupt).s, text_of(first, "dev"),
		text_of(first, "rx.dev"), COUNT(first, "tx.size_bytes"));
}

static void warn_sender(json_object *result, json_object *port)
{
	double ours = res_num(port, "tx.frames"),
	       nic = res_num(port, "tx.nic_frames");
	const char *dev = text_of(port, "dev");

	if (res_num(port, "tx.wire_bps") > 1.001 * res_num(port, "port_bps"))
		res_warn(
			result,
			"%s sent above 100%% of %s, so the link's stated speed is not a real limit",
			dev, BPS(port, "port_bps"));
	else if (res_num(port, "tx.line_percent") > 100.1)
		res_warn(
			result,
			"%s sent above 100%% of the path's %s; --rate 100%% keeps to that",
			dev, BPS(port, "link_bps"));
	if (res_u64(port, "tx.held"))
		res_warn(
			result,
			"%s: the driver still held %s of the frames at the end; they may not have left",
			dev, COUNT(port, "tx.held"));
	else if (nic < ours)
		res_warn(
			result,
			"%s: the driver accepted %s frames, but the adapter counted only %s as sent",
			dev, fmt_count(ours).s, fmt_count(nic).s);
	if (res_get(port, "tx") && isnan(nic) &&
	    !res_is(port, "engine", "inject"))
		res_warn(
			result,
			"%s: the adapter's count could not be read, so not every accepted frame may have left",
			dev);
}

static void warn_receiver(json_object *result, json_object *rx)
{
	const char *dev = text_of(rx, "dev");

	if (res_is(rx, "hook", "packet"))
		res_warn(
			result,
			"%s is under a bond, bridge or VLAN, so it is read through a packet hook: that is slower, and the host also handles every frame",
			dev);
	if (res_get(rx, "frames") && !res_get(rx, "corrupt"))
		res_warn(
			result,
			"%s: the wirerate there is too old to verify checksums, so corrupt frames pass for good ones",
			dev);
	if (res_u64(rx, "crc_errors"))
		res_warn(
			result,
			"%s counted frames with a bad CRC, which points to the cable or a connector",
			dev);
	if (res_str(rx, "hook_note"))
		res_warn(result, "%s", res_str(rx, "hook_note"));
	if (res_u64(rx, "untracked"))
		res_warn(
			result,
			"%s: %s frames were of more streams than there was room to follow, so the loss is unknown",
			dev, COUNT(rx, "untracked"));
	if (res_u64(rx, "late"))
		res_warn(
			result,
			"%s: %s frames came too late to be told from duplicates, and count as reordered",
			dev, COUNT(rx, "late"));
}

void outcome_warn(json_object *result)
{
	json_object *port;

	res_for_each(port, result, "ports") {
		warn_sender(result, port);
		warn_receiver(result, res_get(port, "rx"));
	}
}
