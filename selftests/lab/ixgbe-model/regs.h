/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Offsets and bits of the 82598 and 82599 that the model acts on. Names follow
 * Intel's datasheets.
 */
#ifndef REGS_H
#define REGS_H

#define BIT(n) (1u << (n))

/* General control, EEPROM and link */
#define CTRL 0x00000
#define CTRL_RESETS (BIT(3) | BIT(26))
#define STATUS 0x00008
#define HLREG0 0x04240
#define HLREG0_JUMBO BIT(2)
#define HLREG0_DEFAULT (BIT(0) | BIT(1) | BIT(10)) /* add FCS, strip FCS, pad */
#define MSCA 0x0425c
#define MSCA_BUSY BIT(30)
#define MSRWD 0x04260
#define MAXFRS 0x04268
#define AUTOC 0x042a0
#define AUTOC_RESTART BIT(12)
#define AUTOC_10G_CX4 (1 << 13 | 2 << 7)
#define LINKS 0x042a4
#define LINKS_UP BIT(30)
#define LINKS_10G (BIT(29) | BIT(28))
#define LINKS_1G_82599 BIT(29)
#define LINKS_100M_82599 BIT(28)
#define MFLCN 0x04294
#define MFLCN_RFCE BIT(3)
#define EEC 0x10010
#define EEC_DEFAULT \
	(BIT(8) | BIT(9) | BIT(10) | 2 << 11) /* present, loaded, 256 words */
#define EEC_CLOCK BIT(0)
#define EEC_DESELECT BIT(1)
#define EEC_DATA_IN BIT(2)
#define EEC_DATA_OUT BIT(3)
#define EEC_REQUEST BIT(6)
#define EEC_GRANT BIT(7)
#define EERD 0x10014
#define EERD_DONE BIT(1)
#define FWSM 0x10148
#define FWSM_VALID BIT(15)

/* Handshakes that only the 82599 has */
#define ANLP1 0x042b0
#define SECTXSTAT 0x08804
#define SECRXCTRL 0x08d00
#define SECRXCTRL_OFF BIT(0)
#define SECRXSTAT 0x08d04
#define FDIRCTRL 0x0ee00
#define FDIRCTRL_DONE BIT(3)
#define FDIRCMD 0x0ee2c

/* Interrupts. The low half of EICR and its kin is one bit per queue vector. */
#define EICR 0x00800
#define EICR_QUEUES 0xffffu
#define EICR_LSC BIT(20)
#define EICS 0x00808
#define EIMS 0x00880
#define EIMC 0x00888
#define EIAM 0x00890
#define GPIE 0x00898
#define GPIE_EIAME BIT(30)
#define IVAR 0x00900
#define IVAR_VALID BIT(7)
#define IVAR_MISC 0x00a00
#define EICS_EX 0x00a90
#define EIMS_EX 0x00aa0
#define EIMC_EX 0x00ab0
#define EIAM_EX 0x00ad0

/* Rings: a block of 0x40 bytes each, laid out alike in both directions */
#define RX_RING(q) (0x01000 + 0x40 * (q))
#define TX_RING(q) (0x06000 + 0x40 * (q))
#define RING_BAL 0x00
#define RING_BAH 0x04
#define RING_LEN 0x08
#define RING_HEAD 0x10
#define RING_TAIL 0x18
#define RING_CTL 0x28
#define RING_ENABLE BIT(25)
#define RING_WTHRESH (0x7f << 16)
#define RING_FLUSH BIT(26)
#define RING_VME BIT(30)
#define MTQC 0x08120

/* Receive */
#define SRRCTL_DROP BIT(28)
#define RXCTRL 0x03000
#define RXCTRL_ENABLE BIT(0)
#define RXPBSIZE 0x03c00
#define DROPEN 0x03d04
#define FCTRL 0x05080
#define FCTRL_MPE BIT(8)
#define FCTRL_UPE BIT(9)
#define FCTRL_BAM BIT(10)
#define FCTRL_RFCE BIT(15)
#define VLNCTRL 0x05088
#define VLNCTRL_VFE BIT(30)
#define VLNCTRL_VME BIT(31)
#define MTA 0x05200
#define RAL(i) (0x05400 + 8 * (i))
#define RAH(i) (0x05404 + 8 * (i))
#define RAH_VALID BIT(31)
#define MRQC 0x05818
#define MRQC_RSS BIT(0)
#define MRQC_TCP4 BIT(16)
#define MRQC_IP4 BIT(17)
#define MRQC_IP6 BIT(20)
#define MRQC_TCP6 BIT(21)
#define MRQC_UDP4 BIT(22)
#define MRQC_UDP6 BIT(23)
#define SAQF(i) (0x0e000 + 4 * (i))
#define DAQF(i) (0x0e200 + 4 * (i))
#define SDPQF(i) (0x0e400 + 4 * (i))
#define FTQF(i) (0x0e600 + 4 * (i))
#define FTQF_ENABLE BIT(31)
#define FTQF_IGNORED(filter) ((filter) >> 25 & 0x1f)
#define L34T_IMIR(i) (0x0e800 + 4 * (i))
#define L34T_QUEUE(target) ((target) >> 21 & 0x3f)
#define RETA 0x05c00
#define RSSRK 0x05c80
#define VFTA 0x0a000

/* Flow control. The 82598 calls FCCFG RMCS. Only packet buffer 0 is in use. */
#define FCTTV 0x03200
#define FCRTL 0x03220
#define FCRTH 0x03260
#define FCRT_BYTES 0x7ffe0u
#define FCRT_ENABLE BIT(31)
#define FCRTV 0x032a0
#define FCCFG 0x03d00
#define FCCFG_TFCE BIT(3)

/* Statistics, all cleared by a read */
#define STATS_FIRST 0x03f00
#define LXONTXC 0x03f60
#define LXOFFTXC 0x03f68
#define MPC 0x03fa0
#define RNBC 0x03fc0
#define CRCERRS 0x04000
#define PRC64 0x0405c
#define GPRC 0x04074
#define BPRC 0x04078
#define MPRC 0x0407c
#define GPTC 0x04080
#define GORC 0x04088
#define GOTC 0x04090
#define ROC 0x040ac
#define TOR 0x040c0
#define TPR 0x040d0
#define TPT 0x040d4
#define PTC64 0x040d8
#define MPTC 0x040f0
#define BPTC 0x040f4
#define STATS_LAST 0x040fc
#define QPRDC 0x01430
#define LXONRXC 0x0cf60
#define LXOFFRXC 0x0cf68
#define LXONRXCNT 0x041a4
#define LXOFFRXCNT 0x041a8

/* Advanced transmit descriptor: the command word, then the options word */
#define TXD_LENGTH 0xffffu
#define TXD_TYPE (0xf << 20)
#define TXD_CONTEXT (0x2 << 20)
#define TXD_EOP BIT(24)
#define TXD_IFCS BIT(25)
#define TXD_RS BIT(27)
#define TXD_DEXT BIT(29)
#define TXD_VLE BIT(30)
#define TXD_TSE BIT(31)
#define TXD_DD BIT(0)
#define TXD_PAYLEN(options) ((options) >> 14)
#define TXD_IXSM BIT(8)
#define TXD_TXSM BIT(9)
#define TXC_IPV4 BIT(10) /* in a context descriptor's command word */
#define TXC_L4(cmd) ((cmd) >> 11 & 3)

/* Advanced receive descriptor: the status word after write-back */
#define RXD_DD BIT(0)
#define RXD_EOP BIT(1)
#define RXD_VP BIT(3)
#define RXD_L4CS BIT(5)
#define RXD_IPCS BIT(6)
#define RXD_L4E BIT(30)
#define RXD_IPE BIT(31)

/* Two arrays continue at a second address. */
static inline unsigned int eitr(unsigned int vector)
{
	return vector < 24 ? 0x00820 + 4 * vector : 0x12300 + 4 * (vector - 24);
}

static inline unsigned int srrctl(unsigned int queue)
{
	return queue < 16 ? 0x02100 + 4 * queue : RX_RING(queue) + 0x14;
}

#endif
