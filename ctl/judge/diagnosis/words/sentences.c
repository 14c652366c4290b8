// SPDX-License-Identifier: GPL-2.0
/*
 * Every sentence of evidence and advice, in order, with the topics that have it. Braces name
 * a term of terms.c, and a sentence is left out if one of those is unknown or does not hold.
 *
 *   {term?}  is printed even if unknown      {term:text}   is the text if it holds
 *   {!term}  must not hold                   {!term:text}  is the text if it does not
 */
#include "judge/diagnosis/diagnosis.h"

#define BECAUSE 0
#define HELD "behind bus adapter pause slower_wire"
#define VANISHED "fault dropping_hop"
#define RESENT VANISHED " corrupt bad_crc filtered mislaid"

/* clang-format off */
static const struct sentence {
	const char *topics;
	unsigned int askers; /* who can follow it, if it is advice */
	const char *text;
} sentences[] = {
	{ "rate", BECAUSE,
	  "{exchange}{transactions?} transactions a second, at a median round trip of {median?}" },
	{ "rate", BECAUSE, "{tcp}{!exchange}{!share}{label} was {goodput?}" },
	{ "rate", BECAUSE,
	  "{tcp}{label} was {goodput?}, {share} of the {ceiling?} that "
	  "{!paced:the link allows}{paced:was asked for}" },
	{ "rate", BECAUSE,
	  "{meets_raw}raw frames stop at the same point, so the stack is not the limit" },
	{ "rate", BECAUSE, "{raw_full}raw frames had filled the link" },
	{ "rate", BECAUSE, "{!meets_raw}{!raw_full}raw frames reached {raw_share} of the "
	  "line{raw_cpu: and ran out of CPU, which says nothing against the adapter}" },
	{ "rate", BECAUSE,
	  "{from} {unsent:offered}{!unsent:sent} {pps?}, {line_share} of its {line?} line" },
	{ "rate", BECAUSE, "{!tcp}{!line_share}{from} {unsent:offered}{!unsent:sent} {pps?}" },
	{ "full", BECAUSE, "{!tcp}{requested}that is what was asked for" },
	{ "full", FOR_TCP, "{requested}to find the limit, leave out the rate" },
	{ "full", FOR_SEND, "{requested}to find the limit, give --rate max" },
	{ "full", BECAUSE, "{!requested}{all_arrived}every frame arrived on {to}" },

	/* What would tell more, where no limit is named. */
	{ "doubt", BECAUSE, "{rising}the rate was still rising, with no loss and no queue" },
	{ "doubt", FOR_TCP | FOR_COMPARE, "{rising}give it time: --time {longer}" },
	{ "doubt", BECAUSE, "{unseen}only the receiver's socket can be seen from here" },
	{ "doubt", FOR_TCP | FOR_COMPARE, "{unseen}run wirerate sockets at the sender" },
	{ "doubt", FOR_SOCKETS, "{unseen}run the same command at the sender" },
	{ "doubt", BECAUSE, "{uncounted}how many of the frames reached {to} is unknown" },
	{ "doubt", BECAUSE, "{too_short}the run was too short to show a limit" },
	{ "doubt", FOR_ANY, "{too_short}run for a second or more" },
	{ "doubt", FOR_ANY, "{no_speed}{!rising}{!unseen}{!uncounted}{!too_short}give the path's "
	  "true speed as --link" },
	{ "doubt", FOR_TCP | FOR_SOCKETS, "{tcp}{!no_speed}{!rising}{!unseen}a test with raw "
	  "frames can tell which it is: wirerate compare {ports}" },
	{ "doubt", FOR_COMPARE,
	  "{tcp}{!no_speed}{!rising}{!unseen}give TCP longer to settle: --time {longer}" },
	{ "doubt", FOR_STUDY, "{unloaded}longer trials show the CPUs' loads: --time 0.25" },
	{ "doubt", FOR_SEND, "{!no_speed}{!too_short}wirerate validate {ports} --size {size}" },

	/* The hosts' cores */
	{ "sender_core", BECAUSE,
	  "{!tcp}its thread was idle for {idle?} of the run, and met a full queue for {blocked?}" },
	{ "sender_core", BECAUSE, "{irq_full}CPU {irq_cpu?}, which empties its queue, spent {irq} "
	  "of the run on interrupts" },
	{ "sender_core", FOR_ANY, "{irq_full}an IOMMU that translates adds CPU time to every "
	  "frame{from.on}: wirerate inspect {from.dev}" },
	{ "sender_core", BECAUSE,
	  "{receives_here}this host also receives the frames, perhaps on the same CPU" },
	{ "receiver_core", BECAUSE,
	  "receiving shares the sender's core, and interrupts took {receiving} of it" },
	{ "receiver_core", BECAUSE, "{!tcp}{!receiving}receiving may share the sender's core; so "
	  "short a run cannot show their shares" },
	{ "sender_core receiver_core", BECAUSE, "the {role}'s CPU {core} was {core_busy?} busy, "
	  "and that host's CPUs averaged {mean_busy?}" },
	{ "sender_core receiver_core kept", BECAUSE, "{kept}other work kept the {role}'s thread "
	  "from CPU {kept_cpu?} for {kept_share} of the time" },
	{ "kept", BECAUSE, "other work kept its thread from CPU {cpu?} for {absent} of the run" },
	{ "receiver_core", BECAUSE,
	  "{tcp}{!core}{!kept}a core of the receiver spent most of its time on interrupts" },
	{ "sender_core receiver_core kept", BECAUSE,
	  "that core ran both the program and the interrupts, which took {shared}" },
	{ "sender_core receiver_core kept", FOR_TCP | FOR_COMPARE,
	  "{spare_core}put them on separate cores with --cpus, --peer-cpus and --irq-cpus" },
	{ "sender_core receiver_core kept", FOR_ANY, "{kept}{!shared}see what else runs on CPU "
	  "{kept_cpu}{end.on}, or choose another with --{far:peer-}cpus" },
	{ "kept", FOR_ANY, "{away}see what else runs on CPU {cpu}{from.on}, and stop or move it" },
	{ "sender_core receiver_core", FOR_TCP,
	  "spread the work over more cores: --flows {cores}" },
	{ "sender_core receiver_core", FOR_ANY,
	  "{mtu_would_help}reduce the work with a larger MTU" },
	{ "sender_core receiver_core behind", FOR_SEND | FOR_STUDY,
	  "{receiver_counts}{can_steer}a receive queue of our own costs the least a frame: "
	  "add --direct-recv{in_xdp:, in place of any --xdp-recv}" },
	{ "sender_core receiver_core behind", FOR_SEND | FOR_COMPARE,
	  "{receiver_counts}{has_xdp}count in XDP, which costs far less a frame: add --xdp-recv" },
	{ "receiver_core", FOR_ANY,
	  "{more_cpus}send from a CPU that {to} does not interrupt, with --cpus" },
	{ "sender_core", FOR_SEND | FOR_STUDY,
	  "{has_direct}a hardware queue of our own costs far less a frame: --engine direct" },
	{ "sender_core", FOR_SEND | FOR_COMPARE,
	  "use more of the port's {queues} queues, each with its own CPU: --cpus 0-{last_cpu}" },
	{ "sender_core", FOR_SEND | FOR_STUDY, "{has_engines}this port has faster paths: "
	  "{!by_xdp:--engine xdp, or }--engine offload for one flow (on the 82598, with --proto "
	  "tcp)" },
	{ "sender_core", FOR_SEND,
	  "a large frame takes about as much CPU as a small one: --size {larger}" },
	{ "quota", BECAUSE, "the {role}'s cgroup used up its CPU quota, and was throttled for "
	  "{throttled} of {seconds}" },
	{ "quota", FOR_ANY, "raise cpu.max of the cgroup that /proc/self/cgroup names{end.on}" },

	/* Their programs, buffers and qdiscs */
	{ "stop", BECAUSE,
	  "the test itself was held up: its {role} was stopped for {held_up} of {seconds}" },
	{ "stop", FOR_ANY, "this says nothing of the link; repeat the test, and let it run" },
	{ "slow_writer", BECAUSE, "TCP had run out of data for {unwritten} of the time, and its "
	  "buffer was full for only {buffer_full?}" },
	{ "slow_writer", BECAUSE, "CPU {full_cpu} was full, perhaps with that program" },
	{ "slow_writer", FOR_ANY,
	  "see what the sending program waits for: a disk, a CPU or its peer's answers" },
	{ "slow_reader", BECAUSE,
	  "{backlog}{unread} lay unread in the receiver's buffer of {rcvbuf}" },
	{ "slow_reader", BECAUSE, "{!backlog}the receiver kept its window shut" },
	{ "slow_reader", FOR_ANY,
	  "see what the receiving program waits for; a larger buffer will not help" },
	{ "window", BECAUSE, "the sender waited on the receiver's window of {window?} for "
	  "{window_wait?} of the time" },
	{ "send_buffer", BECAUSE, "the send buffer of {sndbuf?} was full in {buffer_full?} of the "
	  "samples, yet TCP had run out of data in {dry?}" },
	{ "window send_buffer", BECAUSE,
	  "the link holds {in_flight} a flow in its least round trip of {least_rtt}" },
	{ "window send_buffer", FOR_TCP,
	  "{buffer_set}raise --{sends:snd}{!sends:rcv}buf{to_size}, or leave it out" },
	{ "window send_buffer", FOR_TCP | FOR_COMPARE,
	  "{!buffer_set}raise the sysctl net.ipv4.tcp_{sends:w}{!sends:r}mem{to_size}{end.on}" },
	{ "window send_buffer", FOR_SOCKETS, "raise the {role}'s "
	  "SO_{sends:SND}{!sends:RCV}BUF{to_size}, or leave it unset and raise the sysctl "
	  "net.ipv4.tcp_{sends:w}{!sends:r}mem" },
	{ "window", FOR_ANY, "{!unread}a slow reader closes the window too; to tell, watch the "
	  "sockets at the receiver" },
	{ "latency", BECAUSE, "each flow waits for its answers, for a median of {median?}" },
	{ "latency", FOR_TCP,
	  "keep more in flight: --flows {more_flows}{rr:, or a larger --burst}" },
	{ "latency", FOR_ANY,
	  "on a short path, see the interrupt moderation{from.on}: wirerate inspect {from.dev}" },
	{ "shaper", BECAUSE, "a {shaper} qdisc on the sender's port kept packets waiting {delays?} "
	  "times{shaper_rate}" },
	{ "shaper", BECAUSE, "{sure}its own host dropped {host_dropped} on the way out" },
	{ "shaper", FOR_ANY, "see the qdiscs of that port, and of any under it{from.on}: tc -s "
	  "qdisc show dev {from.dev}" },

	/* The ports */
	{ "link_changed", BECAUSE, "the speed of {from} fell from {speed?} to {new_speed}" },
	{ "link_changed", BECAUSE,
	  "{!new_speed}{cut} lost its carrier{tcp:, or changed its speed,} during the run" },
	{ "link_changed", FOR_ANY, "check the cable and its connectors, and what the link says "
	  "now{cut.on}: ethtool {cut.dev}" },
	{ "half_duplex", BECAUSE,
	  "{half} is in half duplex, so the two ways share the wire and collide" },
	{ "half_duplex", FOR_ANY,
	  "let both ends of its cable negotiate{half.on}: ethtool -s {half.dev} autoneg on" },
	{ "foreign", BECAUSE, "{crowded} also {converges:received}{!converges:sent} other traffic, "
	  "{foreign?} of its line" },
	{ "foreign", FOR_ANY,
	  "find the other traffic{crowded.on} and stop it: tcpdump -ni {crowded.dev}" },
	{ "wire_full", BECAUSE, "{sure}{own_drops}the wire was full; the rest is what the sender's "
	  "own qdisc dropped, and data that waited for it" },
	{ "wire_full", BECAUSE,
	  "{sure}{!own_drops}one way is full, and the other's ACKs wait behind its data" },
	{ "ring", BECAUSE, "{ringed} {rx_ring:took}{!rx_ring:sent} {each} frames for each "
	  "interrupt, and its ring holds {ring}" },
	{ "ring", FOR_ANY, "enlarge the ring{ringed.on}: ethtool -G {ringed.dev} "
	  "{rx_ring:rx}{!rx_ring:tx} {ring_max}" },
	{ "ring", FOR_ANY, "interrupt more often{ringed.on}: ethtool -C {ringed.dev} rx-usecs 20" },
	{ "pause", BECAUSE, "{paused} received {pauses} pause frames{!sure:, which does not tell "
	  "how long they stopped it}" },
	{ "pause", BECAUSE, "{!pauses}{paused} does not count pause frames" },
	{ "behind", BECAUSE, "{!behind}{to} does not count the pause frames that it sends" },
	{ HELD " " RESENT, BECAUSE, "{resends}{resent?} of {segments?} segments were resent "
	  "({resent_share?}); the congestion window averaged {cwnd?}, and the flow stood still for "
	  "{stalled?} of the time" },
	{ HELD, BECAUSE, "{tcp}{!behind}{acks:the ACKs}{!acks:its packets} waited for the port of "
	  "the {acks:receiver}{!acks:sender}" },
	{ HELD, BECAUSE,
	  "{to} lost {lost} ({lost_share?}), and its own host dropped {dropped}" },
	{ HELD, BECAUSE, "{behind}{!dropped}{to} sent {far_pauses} pause frames, as a port does "
	  "that cannot keep up" },
	{ HELD, BECAUSE,
	  "{!tcp}{behind}{!dropped}{!far_pauses}frames piled up in the rings of {to}" },
	{ HELD, BECAUSE, "{!tcp}{!behind}{!dropped}its queue was full, with CPU to spare" },
	{ HELD, BECAUSE, "with frames of {other_size} bytes instead of {size}, it stops at "
	  "{other_pps}, {other_share} of the line" },
	{ HELD, BECAUSE, "alone it gets {alone?} of the line, and {joined} while the other way "
	  "runs too; the two then total {together}" },
	{ "behind", FOR_SEND, "{one_queue}if the port has several receive queues, spread the "
	  "frames over them: add --src " SPREAD_SOURCES },
	{ "behind receiver_core", FOR_ANY,
	  "{rings_may_tell}see the rings and interrupts{to.on}: wirerate inspect {to.dev}" },
	{ "bus", BECAUSE, "{sure}a rate that is fixed in bytes, or that the two directions share, "
	  "is set by the bus" },
	{ "bus", FOR_ANY,
	  "check the slot's width and speed{holder.on}: wirerate inspect {holder.dev}" },
	{ "adapter", BECAUSE, "{sure}it {behind:takes}{!behind:sends} as many frames a second at "
	  "either size, so the adapter's frame rate is the limit" },
	{ "adapter", FOR_ANY, "{sure}{larger:use larger frames, or }{mtu_room:raise the MTU, or "
	  "}replace {holder.dev}{holder.on} with an adapter that is rated for more" },
	{ "heat", BECAUSE,
	  "it sent {earlier} in an earlier trial, and slowed under lasting load, as from heat" },
	{ "heat", FOR_ANY, "check the cooling of {from.dev}{from.on}" },
	{ "pause", BECAUSE, "{sure}the limit is neither in frames nor in bytes, as the adapter's "
	  "or the bus's would be" },
	{ "pause", FOR_ANY, "the switch or the receiver is asking it to wait; to see loss "
	  "instead{paused.on}: {pause_off}" },
	{ "slower_wire", FOR_ANY, "the wire may be slower than {from} says, or its queues capped; "
	  "if that is meant, give --link {sent_mbps}M" },

	/* The path */
	{ "far_queue", BECAUSE, "the round trip grew from {least_rtt} to {rtt}{sure:, and the "
	  "queue was not on the sender}" },
	{ "queued", BECAUSE, "frames reach {to} at only {arrived?}" },
	{ "queued", BECAUSE,
	  "{delay_grew}their delay grew until the end: something on the way is queueing them" },
	{ "queued", BECAUSE, "{!delay_grew}a queue on the way took {drain?} to drain" },
	{ VANISHED, BECAUSE, "{silent} ({silent_share?}) never reached {to}{alike:; a fault "
	  "and a slower hop look alike at one rate}" },
	{ VANISHED, BECAUSE, "at {slow_rate} of the line or less, {slow_lost} of {slow_frames} "
	  "frames were lost ({slow_share}), so the loss {follows_rate:depends}{!follows_rate:does "
	  "not depend} on the rate" },
	{ "fault", BECAUSE, "they were lost in bursts, of up to {burst}" },
	{ "fault", BECAUSE,
	  "{follows_flow}one flow alone loses none or all, so only some flows are dropped" },
	{ "fault", FOR_ANY, "{follows_flow}look for a filter, or a dead member of a bond or "
	  "of a route with several paths" },
	{ "fault", FOR_ANY, "{sure}{!follows_flow}another cable, transceiver or port" },
	{ "dropping_hop", BECAUSE,
	  "{to} was offered {offered} by several ports, and its line has {line}" },
	{ "dropping_hop", FOR_ANY, "{converged}lower --rate, so that together they send no more" },
	{ "dropping_hop", BECAUSE, "{sure}raw frames are lost only above {raw_share} of the line" },
	{ "far_queue queued dropping_hop", FOR_ANY, "{!alike}{!converged}find the slower hop, or "
	  "if it is meant to be there give --link {hop_mbps}M" },
	{ "hidden_drops", BECAUSE, "{to} {hiding}" },
	{ "corrupt", BECAUSE, "{corrupt} reached {to} with a good CRC and changed contents, "
	  "and {intact?} arrived intact" },
	{ "corrupt", BECAUSE, "{tcp}the receiver counted {bad_sums?} bad checksums" },
	{ "corrupt", FOR_ANY, "a cable would spoil the CRC too, so suspect a device on the path, "
	  "or either adapter, its slot or its host's memory" },
	{ "bad_crc", BECAUSE, "{to} lost {lost} ({lost_share?})" },
	{ "bad_crc", BECAUSE, "{to} counted {errors?} errors, {crc_errors?} of them bad CRCs" },
	{ "bad_crc", FOR_ANY, "errors point to the cable or a connector; try another" },
	{ "outages", BECAUSE, "{outages} took {in_outages?}" },
	{ "outages", FOR_ANY,
	  "see what the logs of both hosts, and of the switches between, have at that time" },
	{ "unsent", BECAUSE, "its adapter counted only {nic_frames} of them as sent" },
	{ "filtered", BECAUSE,
	  "{!tcp}the adapter of {to} counted {filtered} that its host then dropped" },
	{ "filtered", BECAUSE, "tc dropped {tc_drops} packets as they came in at the receiver" },
	{ "filtered", FOR_ANY,
	  "see the filters{to.on}: tc -s filter show dev {to.dev} ingress, and nft list ruleset" },
	{ "misdirected", BECAUSE, "{strays} for {to} arrived on {wrong_port} instead" },
	{ "misdirected", FOR_ANY, "check the cables, and which port each --to names" },
	{ "mislaid", BECAUSE, "yet the receiver's adapter counted every frame" },
	{ "oversize", BECAUSE,
	  "the connection was made, but no segment of {mss} bytes has arrived" },
	{ "oversize", FOR_TCP, "find the largest frame that passes: wirerate compare {ports}" },
	{ "oversize", FOR_ANY,
	  "raise the MTU of every hop, or lower it at the ends from {path_mtu}" },
	{ "oversize", BECAUSE, "{sure}no frame of {too_long} bytes reaches {to}; the largest that "
	  "do have {fits}, which is an MTU of {fitting_mtu}" },
	{ "oversize", FOR_ANY,
	  "{sure}raise the MTU of every hop between the ports, or lower theirs to {fitting_mtu}" },
	{ "reordering", BECAUSE, "segments overtook one another {reorderings?} times, and "
	  "{needless?} of the {resent?} that were resent had not been lost" },
	{ "reordering", FOR_ANY,
	  "look for a bond or a route that spreads one flow over several links" },
};

/* clang-format on */

/* Returns the text of the braces that have @body, or NULL if the sentence is to be left out. */
static const char *fill_in(const struct saying *y, char *body, char *room)
{
	bool negated = *body == '!', optional = strchr(body, '?');
	char *words = strchr(body, ':');
	const char *text;

	body[strcspn(body, "?:")] = '\0';
	text = term_text(y, body + negated, room);
	if (negated)
		text = text ? NULL : "";
	if (words)
		return text ? words + 1 : "";
	return text ?: optional ? "unknown" : NULL;
}

/* Returns NULL for a sentence that is left out. The caller frees it. */
static char *expand(const struct saying *y, const char *sentence)
{
	char *rest = TEXTF("%s", sentence), *text = NULL, room[TEXTF_MAX];

	for (set_text(&text, strsep(&rest, "{")); text && rest;) {
		const char *part = fill_in(y, strsep(&rest, "}"), room);

		if (part)
			set_textf(&text, "%s%s%s", text, part,
				  strsep(&rest, "{"));
		else
			set_text(&text, NULL);
	}
	return text;
}

static bool has_word(const char *words, const char *word)
{
	return strstr(words, word) &&
	       strstr(TEXTF(" %s ", words), TEXTF(" %s ", word));
}

void say(struct verdict *v, const struct saying *y)
{
	for (const struct sentence *s = sentences;
	     s < sentences + ARRAY_SIZE(sentences); s++) {
		char *text = has_word(s->topics, y->topic) ?
				     expand(y, s->text) :
				     NULL;

		if (text && s->askers)
			verdict_advice(v, s->askers, "%s", text);
		else if (text)
			verdict_evidence(v, "%s", text);
		free(text);
	}
}
