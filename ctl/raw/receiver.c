// SPDX-License-Identifier: GPL-2.0
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <wirerate/rate.h>

#include "nl/ethtool.h"
#include "raw/receiver.h"
#include "traffic/traffic.h"
#include "xdp/xdp.h"

/* For strangers' streams, and for interrupts that move to another CPU. */
#define SPARE_TRACKS 64

/*
 * The adapter's filters drop other addresses and VLANs with no counter moving.
 * A socket's membership lifts them, and ends with the process.
 */
int receiver_accept_all(const struct port *port, int *fd)
{
	struct packet_mreq request = { .mr_ifindex = port->ifindex,
				       .mr_type = PACKET_MR_PROMISC };

	*fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	if (*fd < 0 || setsockopt(*fd, SOL_PACKET, PACKET_ADD_MEMBERSHIP,
				  &request, sizeof(request)))
		return fail("cannot make %s promiscuous: %m", port->name);
	return 0;
}

static bool strips_tags(const struct port *port)
{
	struct ethtool_value flags = { .cmd = ETHTOOL_GFLAGS };

	return !ethtool_call(port->name, &flags) &&
	       flags.data & ETH_FLAG_RXVLAN;
}

/* XDP never learns of a tag that the adapter took off, so bytes would be short. */
int receiver_attach(struct receiver *r)
{
	const char *dev = r->port.name;
	int err;

	if (!res_str(r->plan, "xdp"))
		return 0;
	if (res_u64(r->plan, "last_mac"))
		err = refuse("XDP counts only frames with a stamp");
	else if (res_true(r->plan, "tagged") && strips_tags(&r->port))
		err = refuse(
			"%s hides VLAN tags from XDP, until 'ethtool -K %s rxvlan off'",
			dev, dev);
	else
		err = xdp_attach(&r->port, true);
	r->xdp = !err;
	if (err && res_is(r->plan, "xdp", "on"))
		return error_prefix(err, "--xdp-recv");
	if (err)
		snprintf(r->xdp_note, sizeof(r->xdp_note),
			 "counting without XDP: %s", error_message());
	else if (!res_get(r->plan, "tagged") && strips_tags(&r->port))
		snprintf(
			r->xdp_note, sizeof(r->xdp_note),
			"%s hides VLAN tags from XDP, so the bytes leave out any",
			dev);
	return 0;
}

int receiver_add(struct receiver *r, struct module *module)
{
	u64 streams = MIN(res_u64(r->plan, "streams"), WIRERATE_MAX_TRACKS);
	struct module_receiver config = {
		.ifindex = r->port.ifindex,
		.tracks = MIN(2 * streams * r->port.rx_queues + SPARE_TRACKS,
			      WIRERATE_MAX_TRACKS),
		.first_mac = res_u64(r->plan, "first_mac"),
		.last_mac = res_u64(r->plan, "last_mac"),
	};

	if (!module_receiver_add(module, &config)) {
		r->checks = r->xdp || !module->basic;
		if (r->xdp)
			xdp_count(&r->port, res_true(r->plan, "same_clock"),
				  res_true(r->plan, "check_all"));
		return receiver_accept_all(&r->port, &r->socket);
	}
	if (errno == EBUSY)
		return fail(
			"%s is in use by another run's receiver; 'wirerate status' lists it, and 'wirerate stop ID' ends it",
			r->port.name);
	return error_prefix(ERR_FAILED, "%s", r->port.name);
}

static u8 *put_tag(u8 *p, json_object *lesson, const char *key, u32 type)
{
	if (!res_get(lesson, key))
		return p;
	be_put(p, 4, type << 16 | (res_u64(lesson, key) & 0xfff));
	return p + 4;
}

int receiver_teach(const struct receiver *r, bool again)
{
	struct sockaddr_ll to = { .sll_family = AF_PACKET,
				  .sll_ifindex = r->port.ifindex };
	json_object *lesson;

	res_for_each(lesson, r->plan, "learn") {
		u8 frame[WR_MIN_LEN] = {}, *p = frame + ETH_HLEN - 2;

		if (again && res_true(lesson, "once"))
			continue;
		be_put(frame, ETH_ALEN, res_u64(lesson, "dst"));
		be_put(frame + ETH_ALEN, ETH_ALEN, res_u64(lesson, "src"));
		p = put_tag(p, lesson, "svlan", ETH_P_8021AD);
		p = put_tag(p, lesson, "vlan", ETH_P_8021Q);
		be_put(p, 2, ETH_P_802_EX1);
		/* If it is dropped, the switch floods, and the run still counts. */
		if (sendto(r->socket, frame, sizeof(frame), MSG_DONTWAIT,
			   (struct sockaddr *)&to, sizeof(to)) < 0 &&
		    errno != ENOBUFS && errno != EAGAIN)
			return fail("cannot send from %s: %m", r->port.name);
	}
	return 0;
}

static void take_track(const struct wr_track *track, void *arrivals)
{
	arrivals_add(arrivals, track);
}

void receiver_report(struct receiver *r, json_object *o)
{
	json_object *groups = res_array(o, "groups"), *group, *all = res_new();
	u64 other = r->state.other - MIN(r->other_before, r->state.other);
	u64 corrupt = r->state.corrupt;

	if (r->xdp)
		corrupt += xdp_tracks(&r->port, take_track, &r->arrivals);
	/* Another run's frames are foreign to this one. */
	arrivals_report(&r->arrivals, 0, UINT32_MAX, all);
	other += res_u64(all, "frames");
	json_object_put(all);
	res_for_each(group, r->plan, "groups") {
		json_object *rx = res_object(groups, NULL);

		res_set_str(rx, "dev", r->state.ifname);
		arrivals_report(&r->arrivals, res_u64(group, "first"),
				res_u64(group, "ids"), rx);
		if (!r->checks)
			res_set(rx, "checked", NULL);
		if (r->xdp && res_get(rx, "latency_ns"))
			res_set_str(rx, "latency_clock", "software, sampled");
		if (!res_true(group, "part"))
			other -= res_u64(rx, "frames");
	}
	res_set_str(o, "dev", r->state.ifname);
	res_set_str(o, "hook",
		    r->xdp	 ? "xdp" :
		    r->state.tap ? "packet" :
				   "rx_handler");
	res_set_str(o, "hook_note", *r->xdp_note ? r->xdp_note : NULL);
	res_set_str(o, "end", module_end_name(r->state.end));
	res_set_u64(o, "other", other);
	res_set_num(o, "corrupt", r->checks ? (double)corrupt : NAN);
	res_set_u64(o, "untracked", r->state.untracked);
	arrivals_free(&r->arrivals);
}

void receiver_free(struct receiver *r)
{
	if (r->socket >= 0)
		close(r->socket);
	arrivals_free(&r->arrivals);
	json_object_put(r->plan);
}
