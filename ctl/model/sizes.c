// SPDX-License-Identifier: GPL-2.0
/* Frame sizes: one, a range, or a weighted mix. */
#include "base/wire.h"
#include "model/traffic.h"

struct turn {
	double when;
	u32 size;
};

/* SIZE or FIRST-LAST, then perhaps :WEIGHT. */
static int take_part(const char *item, void *to)
{
	char *first = must(strdup(item)), *weight, *last;
	u64 low = 0, high, times = 1;
	struct sizes *sizes = to;
	int err;

	last = strchr(first + 1, '-');
	if (last)
		*last++ = '\0';
	weight = strchr(last ?: first, ':');
	if (weight)
		*weight++ = '\0';
	err = parse_bytes(first, FRAME_MIN, FRAME_MAX, &low);
	high = low;
	if (!err && last)
		err = parse_bytes(last, FRAME_MIN, FRAME_MAX, &high);
	if (!err && weight)
		err = parse_count(weight, 1, 1000000, &times);
	free(first);
	if (err)
		return err;
	if (low > high)
		return refuse("'%s' runs backwards; put the smaller first",
			      item);
	if (sizes->n == SIZES_MAX)
		return refuse("more than %d sizes", SIZES_MAX);
	sizes->part[sizes->n++] = (struct size_part){ low, high, times };
	return 0;
}

static u64 round_len(const struct sizes *sizes)
{
	u64 len = 0;

	for (unsigned int i = 0; i < sizes->n; i++)
		len += (u64)sizes->part[i].weight *
		       (sizes->part[i].last - sizes->part[i].first + 1);
	return len;
}

int parse_sizes(const char *text, struct sizes *sizes)
{
	u32 common = 0;
	int err;

	*sizes =
		(struct sizes){ .text = text, .mtu = !strcasecmp(text, "mtu") };
	if (sizes->mtu)
		return 0;
	err = parse_items(strcasecmp(text, "imix") ? text : "64:7,594:4,1518:1",
			  take_part, sizes);
	if (err)
		return strpbrk(text, ",:-") ?
			       error_prefix(err, "in '%s'", text) :
			       err;
	for (unsigned int i = 0; i < sizes->n; i++)
		common = gcd(sizes->part[i].weight, common);
	for (unsigned int i = 0; common && i < sizes->n; i++)
		sizes->part[i].weight /= common;
	if (round_len(sizes) > ROUND_MAX)
		return refuse(
			"'%s' repeats only after %llu frames, and %d is the most; use smaller weights",
			text, round_len(sizes), ROUND_MAX);
	return 0;
}

struct sizes sizes_of(u32 size)
{
	return (struct sizes){ .n = 1, .part = { { size, size, 1 } } };
}

u32 sizes_least(const struct sizes *sizes)
{
	u32 least = sizes->part->first;

	for (unsigned int i = 1; i < sizes->n; i++)
		least = MIN(least, sizes->part[i].first);
	return least;
}

u32 sizes_most(const struct sizes *sizes)
{
	u32 most = 0;

	for (unsigned int i = 0; i < sizes->n; i++)
		most = MAX(most, sizes->part[i].last);
	return most;
}

bool sizes_differ(const struct sizes *sizes)
{
	return sizes_least(sizes) < sizes_most(sizes);
}

double sizes_mean(const struct sizes *sizes)
{
	double bytes = 0;

	for (unsigned int i = 0; i < sizes->n; i++) {
		double first = sizes->part[i].first, last = sizes->part[i].last;

		bytes += sizes->part[i].weight * (last - first + 1) *
			 (first + last) / 2;
	}
	return ratio(bytes, (double)round_len(sizes));
}

void sizes_fit(struct sizes *sizes, u32 shortest)
{
	if (strcasecmp(sizes->text ?: "", "imix") != 0 ||
	    sizes->part->first >= shortest)
		return;
	warning_add(
		"--size imix: %u bytes cannot hold these headers, so its smallest frames have %u",
		sizes->part->first, shortest);
	sizes->part->first = shortest;
	sizes->part->last = shortest;
}

static int turn_compare(const void *a, const void *b)
{
	const struct turn *x = a, *y = b;

	if (x->when != y->when)
		return x->when < y->when ? -1 : 1;
	return (int)x->size - (int)y->size;
}

u32 *sizes_round(const struct sizes *sizes, size_t *len)
{
	struct turn *turns = must(calloc(ROUND_MAX, sizeof(*turns)));
	u32 *round = must(calloc(ROUND_MAX, sizeof(*round)));
	size_t n = 0;

	for (unsigned int i = 0; i < sizes->n; i++) {
		u32 span = sizes->part[i].last - sizes->part[i].first + 1;
		u32 frames = span * sizes->part[i].weight;

		for (u32 k = 0; k < frames; k++, n++) {
			turns[n].when = (k + 0.5) / frames;
			turns[n].size = sizes->part[i].first + k % span;
		}
	}
	qsort(turns, n, sizeof(*turns), turn_compare);
	for (size_t i = 0; i < n; i++)
		round[i] = turns[i].size;
	free(turns);
	*len = n;
	return round;
}
