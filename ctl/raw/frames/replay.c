// SPDX-License-Identifier: GPL-2.0
/* Gives a sender the frames of a capture, which a run reads only once. */
#include <linux/if_ether.h>

#include "base/format.h"
#include "base/wire.h"
#include "raw/agent/agent.h"

/* A smaller capture is copied for each sender, which then has nothing to patch. */
#define SHARED_BYTES (1 << 20)

/* The run's earlier reading of @file, if any. A pipe would not give another. */
static const struct capture *find_capture(const struct sender *s,
					  const struct stat *file)
{
	for (s = s->previous; s; s = s->previous)
		if (s->capture.frameset.nr_frames &&
		    s->capture.file.st_dev == file->st_dev &&
		    s->capture.file.st_ino == file->st_ino)
			return &s->capture;
	return NULL;
}

static int load(struct sender *s, const char *path,
		const struct capture **capture)
{
	struct capture *own = &s->capture;
	bool piped = !strcmp(path, "-");
	int fd;

	if (piped ? fstat(STDIN_FILENO, &own->file) : stat(path, &own->file))
		return refuse("cannot read it: %m");
	*capture = find_capture(s, &own->file);
	if (*capture)
		return 0;
	*capture = own;
	own->frameset = s->config.frameset;
	/* By its size, a file is refused before it has filled the memory. */
	if (frameset_check(&own->frameset, own->file.st_size))
		return ERR_REFUSED;
	fd = piped ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
		     open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return refuse("cannot read it: %m");
	return capture_read(own, fd, path);
}

static int check_sizes(const struct frameset *frameset, const struct port *port)
{
	for (size_t i = 0; i < frameset->nr_frames; i++) {
		const struct set_frame *f = &frameset->frames[i];
		u32 type = wr_be16(frameset->bytes + f->offset + ETH_HLEN - 2);
		u32 longest = port->mtu + ETH_HLEN;

		if (type == ETH_P_8021Q || type == ETH_P_8021AD)
			longest += VLAN_TAG;
		longest = MIN(longest, WIRERATE_MAX_FRAME_LEN);
		if (f->len > longest)
			return refuse(
				"frame %zu has %u bytes with its FCS, and the MTU of %u on %s allows %u; raise it, or capture with GRO and TSO off",
				i + 1, f->len + WR_FCS_LEN, port->mtu,
				port->name, longest + WR_FCS_LEN);
	}
	return 0;
}

static int check_times(const struct capture *capture, const char *path)
{
	if (capture->late_frame)
		return refuse(
			"frame %zu comes over a day after the one before; use --rate",
			capture->late_frame);
	if (!capture->span_ns)
		return refuse("no time passes in it; use --rate");
	if (capture->steps_back)
		warning_add(
			"--pcap '%s': its clock steps back in %s, as where captures were joined; no gap is left there",
			path, COUNTED(capture->steps_back, "place"));
	return 0;
}

static int check_fit(struct traffic *t, const struct capture *capture,
		     const struct port *port)
{
	if (capture->lacks_addresses && !t->range[VARY_DST_MAC].len)
		return refuse(
			"its link type, %s, has no Ethernet destination; give --to or --dst-mac",
			capture->lacks_addresses);
	if (capture->lacks_addresses && !t->range[VARY_SRC_MAC].len)
		t->range[VARY_SRC_MAC] = mac_range(port->mac);
	if (check_sizes(&capture->frameset, port))
		return ERR_REFUSED;
	if (t->timing == WIRERATE_TIMING_RECORDED)
		return check_times(capture, t->pcap);
	return 0;
}

static int copy_frames(struct frameset *to, const struct frameset *from,
		       const struct traffic *t)
{
	const struct range *dst = &t->range[VARY_DST_MAC];
	const struct range *src = &t->range[VARY_SRC_MAC];

	for (size_t i = 0; i < from->nr_frames; i++) {
		const struct set_frame *f = &from->frames[i];
		u8 *frame;
		int err = frameset_append(to, f->len, &frame);

		if (err)
			return err;
		to->frames[i].gap_ns = f->gap_ns;
		memcpy(frame, from->bytes + f->offset, f->len);
		memcpy(frame, dst->first, dst->len);
		memcpy(frame + ETH_ALEN, src->first, src->len);
	}
	return 0;
}

/* The module gets one copy, from its first sender, and writes each one's addresses. */
static void share_frames(struct sender *s, const struct capture *capture,
			 const struct traffic *t)
{
	struct layout *l = &s->config.layout;

	s->config.frameset = capture->frameset;
	s->config.frameset.lent = capture != &s->capture;
	s->capture.frameset.lent = true;
	for (int i = VARY_DST_MAC; i <= VARY_SRC_MAC; i++)
		if (t->range[i].len)
			l->field[l->nr_fields++] = (struct frame_field){
				.offset = i == VARY_DST_MAC ? 0 : ETH_ALEN,
				.width = ETH_ALEN,
				.first = be_get(t->range[i].first, ETH_ALEN),
			};
}

int frames_replay(struct traffic *t, struct sender *s)
{
	const struct capture *capture = NULL;
	int err;

	for (int i = VARY_DST_MAC; i <= VARY_SRC_MAC; i++)
		if (range_varies(&t->range[i]))
			return refuse(
				"--pcap takes single MAC addresses, not ranges");
	err = load(s, t->pcap, &capture) ?: check_fit(t, capture, &s->port);
	if (!err && capture->frameset.nr_bytes < SHARED_BYTES)
		err = copy_frames(&s->config.frameset, &capture->frameset, t);
	else if (!err)
		share_frames(s, capture, t);
	return error_prefix(err, "--pcap '%s'", t->pcap);
}
