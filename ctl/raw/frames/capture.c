// SPDX-License-Identifier: GPL-2.0
/* Turns the records of a capture into Ethernet frames, and the gaps between them. */
#include <linux/if_ether.h>
#include <net/if_arp.h>
#include <pcap/pcap.h>
#include <pcap/sll.h>
#include <zlib.h>

/* zlib defines FAR for DOS, and we use the name for the far end. */
#undef FAR

#include "base/format.h"
#include "base/wire.h"
#include "raw/frames/frames.h"

#define GAP_MAX_NS (86400 * NSEC_PER_SEC)
/* Frames that several CPUs or queues captured are out of order by less. */
#define DISORDER_NS (10 * NSEC_PER_MSEC)
/* The CRC-32 of any frame with its FCS. */
#define FCS_RESIDUE 0x2144df1c
#define PREAMBLE 8
#define PREAMBLE_END 0xd5
#define TYPE_AT (ETH_HLEN - 2)

/* Each gives the Ethernet type of a packet, or a 0 if it has none. */
typedef u32 type_fn(const u8 *header, const u8 *packet, u32 len);

struct link_type {
	int dlt;
	u32 header; /* the bytes before the frame, or before the packet */
	type_fn *type_of; /* NULL if a whole frame follows */
	bool has_fcs, has_preamble;
};

struct reading {
	struct capture *capture;
	struct capture_file file;
	const char *path;
	const struct link_type *link;
	u32 fcs_len, snap_len; /* as the file declares them */
	size_t found_fcs; /* frames that had one all the same */
	u64 origin_ns, latest_ns;
	u64 before_step_ns; /* if the last frame set the clock back; else 0 */
};

/* 802.3 frames have their length in place of a type. */
static u32 cooked_type(u32 device, u32 protocol, u32 len)
{
	if (protocol >= ETH_P_802_3_MIN)
		return protocol;
	if (device == ARPHRD_ETHER && len <= ETH_DATA_LEN &&
	    (protocol == ETH_P_802_2 || protocol == ETH_P_802_3))
		return len;
	return 0;
}

static u32 sll_type(const u8 *header, const u8 *packet, u32 len)
{
	return cooked_type(
		wr_be16(header + offsetof(struct sll_header, sll_hatype)),
		wr_be16(header + offsetof(struct sll_header, sll_protocol)),
		len);
}

static u32 sll2_type(const u8 *header, const u8 *packet, u32 len)
{
	return cooked_type(
		wr_be16(header + offsetof(struct sll2_header, sll2_hatype)),
		wr_be16(header + offsetof(struct sll2_header, sll2_protocol)),
		len);
}

static u32 ip_type(const u8 *header, const u8 *packet, u32 len)
{
	static const u16 by_version[16] = { [4] = ETH_P_IP, [6] = ETH_P_IPV6 };

	return by_version[*packet >> 4];
}

static const struct link_type link_types[] = {
	{ DLT_EN10MB },
	{ DLT_ETHERNET_MPACKET, PREAMBLE, .has_fcs = true,
	  .has_preamble = true },
	{ DLT_NETANALYZER, 4, .has_fcs = true },
	{ DLT_LINUX_SLL, SLL_HDR_LEN, sll_type },
	{ DLT_LINUX_SLL2, SLL2_HDR_LEN, sll2_type },
	{ DLT_RAW, 0, ip_type },
	{ DLT_IPV4, 0, ip_type },
	{ DLT_IPV6, 0, ip_type },
	{ DLT_NULL, 4, ip_type },
	{ DLT_LOOP, 4, ip_type },
};

static int find_link_type(struct reading *r, pcap_t *pcap)
{
	int dlt = pcap_datalink(pcap);
	const char *name = pcap_datalink_val_to_name(dlt) ?: "unknown";
	u32 more = pcap_datalink_ext(pcap);

	for (size_t i = 0; i < ARRAY_SIZE(link_types); i++)
		if (link_types[i].dlt == dlt)
			r->link = &link_types[i];
	if (!r->link)
		return refuse(
			"it has link type %s (%d), which is neither plain Ethernet nor IP; if Wireshark shows Ethernet frames, convert it with: editcap -F nsecpcap -T ether %s new.pcap",
			name, dlt, capture_word(r->path));
	r->capture->lacks_addresses = r->link->type_of ? name : NULL;
	r->snap_len = r->file.snap_len ?: (u32)pcap_snapshot(pcap);
	r->fcs_len = r->link->has_fcs ? WR_FCS_LEN : 0;
	if (LT_FCS_LENGTH_PRESENT(more))
		r->fcs_len = 2 * LT_FCS_LENGTH(more);
	return 0;
}

/* Returns how many of the record's bytes come before any FCS, or an error. */
static int whole_len(struct reading *r, const struct pcap_pkthdr *h,
		     const u8 *data)
{
	/* Bytes past the stated length are padding. Some writers state none. */
	u32 wire = h->len ?: h->caplen;

	if (r->fcs_len && h->caplen + r->fcs_len >= wire)
		return (int)(wire - MIN(r->fcs_len, wire));
	/* Some cards count an FCS that they do not store. */
	if (h->caplen + WR_FCS_LEN == wire && h->caplen != r->snap_len &&
	    h->caplen >= WR_MIN_LEN && r->link->dlt == DLT_EN10MB)
		return (int)h->caplen;
	if (h->caplen < wire)
		return refuse(
			"is truncated to %u of its %u bytes; capture with a snap length of 0",
			h->caplen, wire);
	/* Others store one without saying so, or say so where libpcap does not look. */
	if (r->link->dlt != DLT_EN10MB || wire < ETH_HLEN + WR_FCS_LEN ||
	    crc32(0, data, wire) != FCS_RESIDUE)
		return (int)wire;
	r->found_fcs++;
	return (int)wire - WR_FCS_LEN;
}

static int too_short(const struct reading *r, const struct pcap_pkthdr *h)
{
	bool padded = h->len && h->len < h->caplen;

	/* The header of a second file reads as an empty record. */
	if (!h->caplen && (u32)h->ts.tv_sec >> 16 == 0xa1b2)
		return refuse(
			"is the header of another capture; join captures with 'mergecap -a', not with cat");
	return refuse(
		"has only %u bytes, less than a header; leave such frames out with: tshark -r %s -Y 'frame.%slen >= %u' -w new.pcap",
		padded ? h->len : h->caplen, capture_word(r->path),
		padded ? "" : "cap_",
		r->link->header + r->fcs_len +
			(r->link->type_of ? 1 : ETH_HLEN));
}

static int add_frame(struct reading *r, const struct pcap_pkthdr *h,
		     const u8 *data)
{
	const struct link_type *link = r->link;
	u32 made = link->type_of ? ETH_HLEN : 0, type = 0, len;
	int err = whole_len(r, h, data);
	u8 *frame;

	if (err < 0)
		return err;
	if ((u32)err < link->header + (made ? 1 : ETH_HLEN))
		return too_short(r, h);
	len = err - link->header;
	if (made)
		type = link->type_of(data, data + link->header, len);
	if ((made && !type) ||
	    (link->has_preamble && data[PREAMBLE - 1] != PREAMBLE_END))
		return refuse(
			"holds nothing that Ethernet carries; leave such frames out with: tshark -r %s -Y 'ip or ipv6 or arp' -w new.pcap",
			capture_word(r->path));
	/* A capture on the sending host lacks the adapter's padding. */
	err = frameset_append(&r->capture->frameset,
			      MAX(made + len, WR_MIN_LEN), &frame);
	if (err)
		return error_prefix(err, "is one too many");
	be_put(frame + TYPE_AT, 2, type);
	memcpy(frame + made, data + link->header, len);
	return 0;
}

/* Where captures were joined the clock starts again, and no gap is known. */
static void step_back(struct reading *r, u64 ns)
{
	if (r->latest_ns - ns <= DISORDER_NS && ns > r->origin_ns)
		return;
	r->before_step_ns = r->latest_ns;
	r->origin_ns = ns;
	r->latest_ns = ns;
	r->capture->steps_back++;
}

/* Gives the frame before the last one its gap. */
static void note_time(struct reading *r, const struct timeval *stamp)
{
	/* libpcap takes a classic file's seconds for signed, which ends in 2038. */
	u64 ns = (u32)stamp->tv_sec * NSEC_PER_SEC + stamp->tv_usec, gap;
	struct capture *c = r->capture;
	size_t n = c->frameset.nr_frames;

	if (n == 1) {
		r->origin_ns = ns;
		r->latest_ns = ns;
		return;
	}
	/* One frame alone was out of place. A repeat ends on the same time. */
	if (r->before_step_ns && ns > r->before_step_ns) {
		r->latest_ns = r->before_step_ns;
		c->steps_back--;
	}
	r->before_step_ns = 0;
	if (ns < r->latest_ns)
		step_back(r, ns);
	if (ns <= r->latest_ns)
		return;
	gap = ns - r->latest_ns;
	if (gap > GAP_MAX_NS && !c->late_frame)
		c->late_frame = n;
	c->frameset.frames[n - 2].gap_ns = MIN(gap, GAP_MAX_NS);
	c->span_ns += MIN(gap, GAP_MAX_NS);
	r->latest_ns = ns;
}

static int read_frames(struct reading *r, pcap_t *pcap)
{
	const struct frameset *frameset = &r->capture->frameset;
	struct pcap_pkthdr *header;
	const u8 *data;
	int status;

	while ((status = pcap_next_ex(pcap, &header, &data)) == 1) {
		int err = add_frame(r, header, data);

		if (err)
			return fail_with(err, "frame %zu %s",
					 frameset->nr_frames + 1,
					 error_message());
		note_time(r, &header->ts);
	}
	if (status == PCAP_ERROR && !feof(r->file.stream))
		return error_prefix(capture_file_refusal(&r->file, r->path,
							 pcap_geterr(pcap)),
				    "at frame %zu", frameset->nr_frames + 1);
	if (!frameset->nr_frames)
		return refuse("it has no whole frame");
	/*
	 * A killed program leaves a truncated file. Wireshark reads the whole records,
	 * and so do we.
	 */
	if (status == PCAP_ERROR || r->file.cut_off)
		warning_add(
			"--pcap '%s' is cut off after frame %zu; only the frames up to there are sent",
			r->path, frameset->nr_frames);
	return 0;
}

static void conclude(const struct reading *r)
{
	struct frameset *frameset = &r->capture->frameset;
	size_t n = frameset->nr_frames;

	/* No gap was recorded before the next loop, so it gets the mean. */
	frameset->frames[n - 1].gap_ns = r->capture->span_ns / MAX(n - 1, 1);
	if (r->found_fcs)
		warning_add(
			"--pcap '%s': %s of its %s frames end in their FCS, which is left to the adapter",
			r->path, COUNT((double)r->found_fcs), COUNT((double)n));
}

int capture_read(struct capture *capture, int fd, const char *path)
{
	struct reading r = { capture, .path = path };
	char why[PCAP_ERRBUF_SIZE];
	int err = capture_file_open(&r.file, fd);
	pcap_t *pcap;

	if (err)
		return err;
	pcap = pcap_fopen_offline_with_tstamp_precision(
		r.file.stream, PCAP_TSTAMP_PRECISION_NANO, why);
	if (!pcap) {
		fclose(r.file.stream);
		return capture_file_refusal(&r.file, path, why);
	}
	err = find_link_type(&r, pcap) ?: read_frames(&r, pcap);
	if (!err)
		conclude(&r);
	pcap_close(pcap);
	return err;
}
