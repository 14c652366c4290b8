/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every limit that a verdict can name: its kind, its name, and the sentence with which a
 * result begins. It has no guard, since each reader has its own LIMIT.
 */
/* clang-format off */
LIMIT(LINK, NO_LIMIT, "link", "The link is full")
LIMIT(BUS, OF_LINK, "bus", "The adapter's bus is the limit")
LIMIT(ADAPTER, OF_LINK, "adapter", "The adapter is the limit")
LIMIT(PAUSE, OF_LINK, "pause", "Pause frames slow the sender")
LIMIT(SENDER_CPU, OF_HOST, "sender-cpu", "The sender's CPU is the limit")
LIMIT(RECEIVER_CPU, OF_HOST, "receiver-cpu", "The receiver's CPU is the limit")
LIMIT(RECEIVE_WINDOW, OF_HOST, "receive-window", "TCP's receive window is too small")
LIMIT(SEND_BUFFER, OF_HOST, "send-buffer", "TCP's send buffer is too small")
LIMIT(LOSS, FAULT, "loss", "Frames are being lost")
LIMIT(LATENCY, OF_LINK, "latency", "The round trip's length is the limit")
LIMIT(SENDER_APPLICATION, OF_HOST, "sender-application", "The sending program is the limit")
LIMIT(RECEIVER_APPLICATION, OF_HOST, "receiver-application", "The receiving program is the limit")
LIMIT(REQUESTED_RATE, NO_LIMIT, "requested-rate", "The sender kept the rate that was asked for")
LIMIT(CORRUPTION, DAMAGE, "corruption", "Frames arrive damaged")
LIMIT(SLOWER_HOP, OF_LINK, "slower-hop", "A slower hop on the path is the limit")
LIMIT(OTHER_TRAFFIC, OF_HOST, "other-traffic", "Other traffic takes part of the link")
LIMIT(REORDERING, OF_LINK, "reordering", "Frames that arrive out of order slow TCP")
LIMIT(PATH_MTU, FAULT, "path-mtu", "The path drops large frames")
LIMIT(HOST_SETTINGS, OF_HOST, "host-settings", "A setting of the test host is the limit")
LIMIT(LINK_CHANGED, FAULT, "link-changed", "A port lost its carrier or changed its speed")
LIMIT(UNDETERMINED, IN_DOUBT, "undetermined", "This run cannot tell what the limit is")
