// SPDX-License-Identifier: GPL-2.0
/* Unpacks a capture for libpcap, and knows how to convert what that cannot read. */
#include <zlib.h>

/* zlib defines FAR for DOS, and we use the name for the far end. */
#undef FAR

#include "base/format.h"
#include "raw/frames/frames.h"

#define CLASSIC_HEADER 24
#define SNAP_LEN_AT 16
#define RECORD_MAX (256 << 10)

static bool is_classic(u32 magic)
{
	return magic == 0xa1b2c3d4 || magic == 0xa1b23c4d;
}

/* Whether records with headers of @header bytes follow each other to the end of the bytes. */
static bool records_fit(const char *bytes, size_t n, bool whole, bool swapped,
			size_t header)
{
	size_t at = CLASSIC_HEADER;

	for (u32 word[4]; at + header <= n; at += header + word[2]) {
		memcpy(word, bytes + at, sizeof(word));
		for (int i = 0; swapped && i < 4; i++)
			word[i] = __builtin_bswap32(word[i]);
		if (word[1] >= 1000000 || !word[2] || word[2] > word[3] ||
		    word[3] > RECORD_MAX)
			return false;
	}
	return !whole || at == n;
}

/* Some old writers have longer headers than their magic number says, which libpcap misreads. */
static void check_dialect(struct capture_file *f, const char *bytes, size_t n,
			  bool whole)
{
	static const struct {
		u32 magic;
		size_t usual, header;
		const char *name;
	} dialects[] = { { 0xa1b2c3d4, 16, 20, "Nokia" },
			 { 0xa1b2c3d4, 16, 24, "Red Hat 6.1" },
			 { 0xa1b2cd34, 24, 28, "SuSE 6.3" } };
	u32 magic;

	memcpy(&magic, bytes, sizeof(magic));
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++) {
		bool swapped = __builtin_bswap32(magic) == dialects[i].magic;

		if ((swapped || magic == dialects[i].magic) &&
		    !records_fit(bytes, n, whole, swapped, dialects[i].usual) &&
		    n > CLASSIC_HEADER + dialects[i].header &&
		    records_fit(bytes, n, whole, swapped, dialects[i].header))
			f->dialect = dialects[i].name;
	}
}

/*
 * libpcap cuts each record to the snap length in the header, which some programs
 * understate. Wireshark believes the record, and with a length of 0 libpcap does.
 */
static void lift_snap_len(struct capture_file *f, char *header)
{
	u32 magic, len;

	memcpy(&magic, header, sizeof(magic));
	memcpy(&len, header + SNAP_LEN_AT, sizeof(len));
	if (!is_classic(magic) && !is_classic(__builtin_bswap32(magic)))
		return;
	f->snap_len = is_classic(magic) ? len : __builtin_bswap32(len);
	memset(header + SNAP_LEN_AT, 0, sizeof(len));
}

static ssize_t read_bytes(void *cookie, char *bytes, size_t size)
{
	struct capture_file *f = cookie;
	int n = gzread(f->gzip, bytes, size), state;

	gzerror(f->gzip, &state);
	f->cut_off = state == Z_BUF_ERROR;
	if (state == Z_ERRNO)
		error_keep(&f->error, refuse("cannot read it: %m"));
	else if (state != Z_OK && !f->cut_off)
		error_keep(&f->error, refuse("its gzip data is damaged"));
	else if (f->bytes + n > WIRERATE_MAX_FRAME_BYTES)
		error_keep(
			&f->error,
			refuse("it has over %d GiB; 'editcap -c N' splits it",
			       WIRERATE_MAX_FRAME_BYTES >> 30));
	if (!f->bytes && n >= CLASSIC_HEADER)
		check_dialect(f, bytes, n, (size_t)n < size);
	if (f->error.err || f->dialect)
		return -1;
	if (!f->bytes)
		memcpy(f->magic, bytes, MIN(sizeof(f->magic), (size_t)n));
	if (!f->bytes && n >= CLASSIC_HEADER)
		lift_snap_len(f, bytes);
	f->bytes += n;
	return n;
}

static int close_file(void *cookie)
{
	gzclose(((struct capture_file *)cookie)->gzip);
	return 0;
}

int capture_file_open(struct capture_file *f, int fd)
{
	static char buffer[RECORD_MAX];
	static const cookie_io_functions_t ops = { .read = read_bytes,
						   .close = close_file };

	/* zlib passes on what is not compressed. */
	*f = (struct capture_file){ .gzip = gzdopen(fd, "r") };
	if (!f->gzip) {
		close(fd);
		return fail("out of memory");
	}
	f->stream = must(fopencookie(f, "r", ops));
	setvbuf(f->stream, buffer, _IOFBF, sizeof(buffer));
	return 0;
}

const char *capture_word(const char *path)
{
	static char *word;

	/* A pipe has no name that another program could open. */
	if (*path == '-' || !strncmp(path, "/dev/", 5))
		return "FILE";
	free(word);
	word = shell_quote(path);
	return word;
}

static const struct {
	const char *magic, *tool;
} packers[] = {
	{ "\x28\xb5\x2f\xfd", "zstd" },
	{ "\x04\x22\x4d\x18", "lz4" },
	{ "\xfd\x37\x7a\x58", "xz" },
	{ "BZh", "bzip2" },
};

int capture_file_refusal(const struct capture_file *f, const char *path,
			 const char *why)
{
	const char *word = capture_word(path);

	if (f->error.err)
		return error_resume(&f->error);
	if (f->dialect)
		return refuse(
			"it is in the %s variant of pcap, which libpcap cannot read; convert it with: editcap -F nsecpcap %s new.pcap",
			f->dialect, word);
	if (!f->bytes)
		return refuse("it is empty");
	for (size_t i = 0; i < ARRAY_SIZE(packers); i++)
		if (!memcmp(f->magic, packers[i].magic,
			    strlen(packers[i].magic)))
			return refuse(
				"it is compressed, and not with gzip; unpack it with: %s -dc %s >new.pcap",
				packers[i].tool, word);
	if (strstr(why, "snapshot length"))
		return refuse(
			"its interfaces differ in snap length, which libpcap cannot read; convert it with: editcap -F nsecpcap %s new.pcap",
			word);
	if (strstr(why, "type of the first interface"))
		return refuse(
			"its interfaces differ in link type, which libpcap cannot read; keep the Ethernet frames with: tshark -r %s -Y 'frame.encap_type == 1' -w - | editcap -F nsecpcap -T ether - new.pcap",
			word);
	return refuse(
		"libpcap cannot read it (%s); if Wireshark can, convert it with: editcap -F nsecpcap %s new.pcap || editcap -F nsecpcap -T ether %s new.pcap",
		why, word, word);
}
