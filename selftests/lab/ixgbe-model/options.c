// SPDX-License-Identifier: GPL-2.0
/* The options of a port. */
#include <stdlib.h>
#include <string.h>

#include "port.h"

const char *const nic_option_names[] = {
	[KNOB_LINK] = "link",
	[KNOB_BUS_MBPS] = "bus-mbps",
	[KNOB_BUS_FRAME_BYTES] = "bus-frame-bytes",
	[KNOB_MAX_PPS] = "max-pps",
	[KNOB_PAUSE_PERCENT] = "pause-percent",
	[KNOB_LOSS_PPM] = "loss-ppm",
	[KNOB_MBPS] = "mbps",
	[KNOB_RX_BUS] = "rx-bus",
	[KNOB_CRC_PPM] = "crc-ppm",
	[KNOB_CORRUPT_PPM] = "corrupt-ppm",
	[KNOB_CORRUPT_OFFSET] = "corrupt-offset",
	[KNOB_LINK_UP_MS] = "link-up-ms",
	[KNOB_SILENT_MS] = "silent-ms",
	[KNOB_STUCK] = "stuck",
	[KNOB_QUIET] = "quiet",
	[KNOB_REPORT_ALL] = "report-all",
	[KNOB_RX_MAX_PPS] = "rx-max-pps",
	[KNOB_SEED] = "seed",
	[KNOB_CORRUPT_KIND] = "corrupt-kind",
	[KNOB_CORRUPT_MEND] = "corrupt-mend",
	[KNOB_DUPLICATE_PPM] = "duplicate-ppm",
	[KNOB_UNSENT_PPM] = "unsent-ppm",
	[KNOB_PCIE_ERROR_PPM] = "pcie-error-ppm",
	[KNOB_PCIE_STATUS] = "pcie-status",
	[KNOB_BURST_FRAMES] = "burst-frames",
	[KNOB_WINDOW_MS] = "window-ms",
	[KNOB_PERIOD_MS] = "period-ms",
	[KNOB_OFFSET_MS] = "offset-ms",
	[KNOB_ONLY_ZEROS] = "only-zeros",
	[KNOB_ONLY_ONES] = "only-ones",
	[KNOB_ONLY_FLOW] = "only-flow",
	[KNOB_ONLY_PORT] = "only-port",
	[KNOB_ONLY_TX_QUEUES] = "only-tx-queues",
	[KNOB_ONLY_RX_QUEUES] = "only-rx-queues",
	[KNOB_ONLY_DUPLEX] = "only-duplex",
	[KNOB_ONLY_HOT] = "only-hot",
	[KNOB_HEAT_MS] = "heat-ms",
	[KNOB_HEAT_PERCENT] = "heat-percent",
	[KNOB_HEAT_DROPS] = "heat-drops",
	[KNOB_COOL_MS] = "cool-ms",
	[KNOB_REST_MS] = "rest-ms",
	[KNOB_HOP_PPS] = "hop-pps",
	[KNOB_HOP_WANDER_PERCENT] = "hop-wander-percent",
	[KNOB_HOP_WANDER_MS] = "hop-wander-ms",
	[KNOB_HOP_FRAMES] = "hop-frames",
	[KNOB_FALL_MS] = "fall-ms",
	[KNOB_FALL_LINK] = "fall-link",
	[KNOB_TRACE_MS] = "trace-ms",
	[KNOB_RX_REPEAT] = "rx-repeat",
	"hits",
	"chip",
	"slot",
	"wire",
	"tick-ns",
	"pcie-gen",
	"pcie-width",
	"pcap",
	"snaplen",
	NULL,
};

/* The addresses lie before and after the PCIe capability. */
const struct knob_spec knob_specs[KNOBS] = {
	[KNOB_RX_MAX_PPS] = { 0x50, 1000000000 },
	[KNOB_RX_BUS] = { 0x80, 1 },
	[KNOB_CRC_PPM] = { 0x84, 1000000 },
	[KNOB_CORRUPT_PPM] = { 0x88, 1000000 },
	[KNOB_CORRUPT_OFFSET] = { 0x8c, 65535 },
	[KNOB_LINK_UP_MS] = { 0x90, 3600000 },
	[KNOB_SILENT_MS] = { 0x94, 3600000 },
	[KNOB_STUCK] = { 0x98, 1 },
	[KNOB_QUIET] = { 0x9c, 1 },
	[KNOB_LINK] = { 0xd8, 10000, 10000 },
	[KNOB_BUS_MBPS] = { 0xdc, 1000000 },
	[KNOB_BUS_FRAME_BYTES] = { 0xe0, 65535, 64 },
	[KNOB_MAX_PPS] = { 0xe4, 1000000000 },
	[KNOB_PAUSE_PERCENT] = { 0xe8, 99 },
	[KNOB_LOSS_PPM] = { 0xec, 1000000 },
	[KNOB_MBPS] = { 0xf0, 1000000, 10000 },
	[KNOB_REPORT_ALL] = { 0xf8, 1 },
	[KNOB_SEED] = { .max = UINT32_MAX },
	[KNOB_CORRUPT_KIND] = { .max = CHANGES - 1 },
	[KNOB_CORRUPT_MEND] = { .max = 1 },
	[KNOB_DUPLICATE_PPM] = { .max = 1000000 },
	[KNOB_UNSENT_PPM] = { .max = 1000000 },
	[KNOB_PCIE_ERROR_PPM] = { .max = 1000000 },
	[KNOB_PCIE_STATUS] = { .max = 15 },
	[KNOB_BURST_FRAMES] = { .max = 1000000000 },
	[KNOB_WINDOW_MS] = { .max = 3600000 },
	[KNOB_PERIOD_MS] = { .max = 3600000 },
	[KNOB_OFFSET_MS] = { .max = 3600000 },
	[KNOB_ONLY_ZEROS] = { .max = 65535 },
	[KNOB_ONLY_ONES] = { .max = 65535 },
	[KNOB_ONLY_FLOW] = { .max = 1000000000 },
	[KNOB_ONLY_PORT] = { .max = 65535 },
	[KNOB_ONLY_TX_QUEUES] = { .max = UINT32_MAX },
	[KNOB_ONLY_RX_QUEUES] = { .max = 65535 },
	[KNOB_ONLY_DUPLEX] = { .max = 1 },
	[KNOB_ONLY_HOT] = { .max = 1 },
	[KNOB_HEAT_MS] = { .max = 3600000 },
	[KNOB_HEAT_PERCENT] = { .max = 100 },
	[KNOB_HEAT_DROPS] = { .max = 1 },
	[KNOB_COOL_MS] = { .max = 3600000, .usual = 1000 },
	[KNOB_REST_MS] = { .max = 3600000, .usual = 5 },
	[KNOB_HOP_PPS] = { .max = 1000000000 },
	[KNOB_HOP_WANDER_PERCENT] = { .max = 99 },
	[KNOB_HOP_WANDER_MS] = { .max = 3600000, .usual = 100 },
	[KNOB_HOP_FRAMES] = { .max = 1000000, .usual = 64 },
	[KNOB_FALL_MS] = { .max = 3600000 },
	[KNOB_FALL_LINK] = { .max = 10000, .usual = 100 },
	[KNOB_TRACE_MS] = { .max = 3600000 },
	[KNOB_RX_REPEAT] = { .max = 1000000000 },
};

static const char *const change_names[CHANGES] = {
	[CHANGE_BYTE] = "byte",		[CHANGE_BLOCKS] = "blocks",
	[CHANGE_WORDS] = "words",	[CHANGE_MAC] = "mac",
	[CHANGE_TRUNCATE] = "truncate", [CHANGE_LENGTHEN] = "lengthen",
	[CHANGE_STALE] = "stale",
};

static const char *parse_number(const char *text, unsigned int min,
				unsigned int max, unsigned int *out)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value < min || value > max)
		return "not a number in range";
	*out = value;
	return NULL;
}

static const char *parse_choice(const char *text, const char *no,
				const char *yes, bool *out)
{
	if (strcmp(text, no) && strcmp(text, yes))
		return "unknown choice";
	*out = !strcmp(text, yes);
	return NULL;
}

static const char *open_pcap(struct nic *n, const char *path)
{
	/* Nanosecond stamps, version 2.4, Ethernet */
	static const uint32_t header[] = { 0xa1b23c4d, 4 << 16 | 2, 0,
					   0,	       MAX_SNAPLEN, 1 };

	if (n->pcap && fclose(n->pcap))
		return "cannot finish the previous file";
	n->pcap = NULL;
	if (!strcmp(path, "none"))
		return NULL;
	n->pcap = fopen(path, "wb");
	if (!n->pcap)
		return "cannot create the file";
	fwrite(header, sizeof(header), 1, n->pcap);
	return NULL;
}

static const char *set_slot(struct nic *n, const char *value)
{
	bool removed = n->removed;
	const char *complaint = parse_choice(value, "in", "out", &removed);

	if (removed != n->removed)
		port_set_removed(n, removed);
	return complaint;
}

static const char *set_knob(struct nic *n, enum knob k, const char *text)
{
	unsigned int value = 0;
	const char *complaint =
		parse_number(text, 0, knob_specs[k].max, &value);

	for (unsigned int i = 0; k == KNOB_CORRUPT_KIND && i < CHANGES; i++) {
		if (!strcmp(text, change_names[i])) {
			value = i;
			complaint = NULL;
		}
	}
	if (complaint)
		return complaint;
	if (k < FIRST_NUMBERED_KNOB)
		n->knob[k] = value;
	else
		faults_set(n, k, value);
	return NULL;
}

const char *nic_set_option(struct nic *n, const char *name, const char *value)
{
	if (!strcmp(name, "chip"))
		return parse_choice(value, "82598", "82599", &n->is_82599);
	if (!strcmp(name, "slot"))
		return set_slot(n, value);
	if (!strcmp(name, "wire"))
		return parse_choice(value, "cable", "sink", &n->sink);
	if (!strcmp(name, "link") && strcmp(value, "100") &&
	    strcmp(value, "1000") && strcmp(value, "10000"))
		return "not 100, 1000 or 10000";
	for (unsigned int k = 0; k < KNOBS; k++)
		if (!strcmp(name, nic_option_names[k]))
			return set_knob(n, k, value);
	if (!strcmp(name, "hits"))
		return faults_open_log(n, value);
	if (!strcmp(name, "tick-ns"))
		return parse_number(value, 1, 1000000000, &n->tick_ns);
	if (!strcmp(name, "pcie-gen"))
		return parse_number(value, 1, 2, &n->pcie_gen);
	if (!strcmp(name, "pcie-width"))
		return parse_number(value, 1, 8, &n->pcie_width);
	if (!strcmp(name, "pcap"))
		return open_pcap(n, value);
	if (!strcmp(name, "snaplen"))
		return parse_number(value, 1, MAX_SNAPLEN, &n->snaplen);
	return "unknown option";
}
