// SPDX-License-Identifier: GPL-2.0
/* Loads a capture as the templates of a sender. */
#include <linux/if_ether.h>
#include <pcap/pcap.h>
#include <sys/stat.h>

#include <wirerate/rate.h>

#include "base/wire.h"
#include "raw/frames.h"

#define GAP_MAX_NS (86400 * NSEC_PER_SEC)

struct replay {
	const struct traffic *traffic;
	const char *dev;
	u32 mtu;
	struct frameset *frameset;
	u64 first_ns, latest_ns;
};

static int check_frame(const struct replay *r, const struct pcap_pkthdr *h,
		       const u8 *data)
{
	u32 longest = r->mtu + ETH_HLEN, type;

	if (h->caplen != h->len)
		return refuse(
			"is truncated to %u of its %u bytes; capture with a snap length of 0",
			h->caplen, h->len);
	if (h->len < ETH_HLEN)
		return refuse("has only %u bytes, less than a header", h->len);
	type = wr_be16(data + ETH_HLEN - 2);
	if (type == ETH_P_8021Q || type == ETH_P_8021AD)
		longest += VLAN_TAG;
	longest = MIN(longest, WIRERATE_MAX_FRAME_LEN);
	if (h->len > longest)
		return refuse(
			"has %u bytes with its FCS, and the MTU of %u on %s allows %u; raise it, or capture with GRO and TSO off",
			h->len + WR_FCS_LEN, r->mtu, r->dev,
			longest + WR_FCS_LEN);
	return 0;
}

/* Captures from several CPUs run a little backwards; those go back to back. */
static int note_time(struct replay *r, const struct timeval *stamp)
{
	u64 ns = stamp->tv_sec * NSEC_PER_SEC + stamp->tv_usec;
	struct frameset *frameset = r->frameset;

	if (!frameset->nr_frames) {
		r->first_ns = ns;
		r->latest_ns = ns;
	}
	if (r->traffic->timing != WIRERATE_TIMING_RECORDED ||
	    ns <= r->latest_ns)
		return 0;
	if (ns - r->latest_ns > GAP_MAX_NS)
		return refuse(
			"comes over a day after the one before; use --rate");
	frameset->frames[frameset->nr_frames - 1].gap_ns = ns - r->latest_ns;
	r->latest_ns = ns;
	return 0;
}

static int add_frame(struct replay *r, const struct pcap_pkthdr *h,
		     const u8 *data)
{
	const struct range *dst = &r->traffic->range[VARY_DST_MAC];
	const struct range *src = &r->traffic->range[VARY_SRC_MAC];
	int err = check_frame(r, h, data);
	u8 *frame;

	if (!err)
		err = note_time(r, &h->ts);
	if (err) {
		error_set("frame %zu %s", r->frameset->nr_frames + 1,
			  error_message());
		return err;
	}
	/* A capture on the sending host lacks the adapter's padding. */
	err = frameset_append(r->frameset, MAX(h->len, WR_MIN_LEN), &frame);
	if (err)
		return err;
	memcpy(frame, data, h->len);
	memcpy(frame, dst->first, dst->len);
	memcpy(frame + ETH_ALEN, src->first, src->len);
	return 0;
}

static int read_frames(struct replay *r, pcap_t *capture)
{
	int type = pcap_datalink(capture), status, err = 0;
	struct frameset *frameset = r->frameset;
	struct pcap_pkthdr *header;
	const u8 *data;
	struct stat file;

	/* By its size, a file is refused before it has filled the memory. */
	if (!fstat(fileno(pcap_file(capture)), &file) &&
	    frameset_check(frameset, file.st_size))
		return ERR_REFUSED;
	if (type != DLT_EN10MB)
		return refuse(
			"frame 1 has link type %s, and only Ethernet will do",
			pcap_datalink_val_to_name(type) ?: "unknown");
	while (!err && (status = pcap_next_ex(capture, &header, &data)) == 1)
		err = add_frame(r, header, data);
	if (err)
		return err;
	if (status == PCAP_ERROR)
		return refuse("frame %zu: %s", frameset->nr_frames + 1,
			      pcap_geterr(capture));
	if (!frameset->nr_frames)
		return refuse("it has no frames");
	if (r->traffic->timing != WIRERATE_TIMING_RECORDED)
		return 0;
	if (r->latest_ns == r->first_ns || frameset->nr_frames < 2)
		return refuse("no time passes in it; use --rate");
	/* No gap was recorded before the next loop, so it gets the mean. */
	frameset->frames[frameset->nr_frames - 1].gap_ns =
		(r->latest_ns - r->first_ns) / (frameset->nr_frames - 1);
	return 0;
}

static int check_addresses(const struct traffic *t)
{
	for (int i = VARY_DST_MAC; i <= VARY_SRC_MAC; i++)
		if (memcmp(t->range[i].first, t->range[i].last, ETH_ALEN) != 0)
			return refuse(
				"--pcap takes single MAC addresses, not ranges");
	return 0;
}

/* An address that the lender has replaced cannot be had back. */
bool frames_can_share(const struct traffic *t, const struct traffic *lender)
{
	for (int i = VARY_DST_MAC; i <= VARY_SRC_MAC; i++)
		if (lender->range[i].len && !t->range[i].len)
			return false;
	return lender->pcap && !strcmp(t->pcap, lender->pcap) &&
	       (t->timing != WIRERATE_TIMING_RECORDED ||
		lender->timing == t->timing);
}

int frames_share(const struct traffic *t, const struct traffic *lender,
		 const struct frameset *frameset, const char *dev, u32 mtu,
		 struct module_sender *sender)
{
	const struct replay r = { t, dev, mtu };
	struct layout *l = &sender->layout;

	if (check_addresses(t))
		return ERR_REFUSED;
	for (size_t i = 0; i < frameset->nr_frames; i++) {
		const struct set_frame *f = &frameset->frames[i];
		struct pcap_pkthdr h = { .caplen = f->len, .len = f->len };

		if (check_frame(&r, &h, frameset->bytes + f->offset))
			return refuse("--pcap '%s': frame %zu %s", t->pcap,
				      i + 1, error_message());
	}
	for (int i = VARY_DST_MAC; i <= VARY_SRC_MAC; i++)
		if (memcmp(&t->range[i], &lender->range[i],
			   sizeof(t->range[i])) != 0)
			l->field[l->nr_fields++] = (struct frame_field){
				.offset = i == VARY_DST_MAC ? 0 : ETH_ALEN,
				.width = ETH_ALEN,
				.first = be_get(t->range[i].first, ETH_ALEN),
			};
	sender->frameset =
		(struct frameset){ .nr_frames = frameset->nr_frames,
				   .nr_bytes = frameset->nr_bytes,
				   .others_frames = frameset->others_frames,
				   .lent = true };
	return 0;
}

int frames_replay(const struct traffic *t, const char *dev, u32 mtu,
		  struct module_sender *sender)
{
	struct replay r = { t, dev, mtu, &sender->frameset };
	char why[PCAP_ERRBUF_SIZE];
	pcap_t *capture;
	int err;

	if (check_addresses(t))
		return ERR_REFUSED;
	capture = pcap_open_offline_with_tstamp_precision(
		t->pcap, PCAP_TSTAMP_PRECISION_NANO, why);
	if (!capture)
		return refuse("--pcap '%s': %s", t->pcap, why);
	err = read_frames(&r, capture);
	pcap_close(capture);
	return error_prefix(err, "--pcap '%s'", t->pcap);
}
