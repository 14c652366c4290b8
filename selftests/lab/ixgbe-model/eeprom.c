// SPDX-License-Identifier: GPL-2.0
/*
 * The EEPROM, and the pins through which software can clock it by hand. It is
 * an SPI part with 16 bits of address, which can only be read.
 */
#include "port.h"

enum {
	SPI_READ = 0x03,
	COMMAND_BITS = 8,
	HEADER_BITS = COMMAND_BITS + 16,
};

void eeprom_init(struct nic *n)
{
	/* An empty one is valid once its first 64 words add up to this. */
	n->eeprom[0x3f] = 0xbaba;
	n->spi = (struct spi){ .pins = EEC_DESELECT };
}

/* Any command but a read gives zeros, which as a status means ready. */
static bool data_out(const struct nic *n)
{
	const struct spi *spi = &n->spi;
	const uint8_t *bytes = (const uint8_t *)n->eeprom;
	unsigned int bit = spi->clocks - HEADER_BITS - 1;

	if (spi->clocks <= HEADER_BITS || spi->received >> 16 != SPI_READ)
		return false;
	return bytes[(spi->received + bit / 8) % sizeof(n->eeprom)] &
	       0x80 >> bit % 8;
}

uint32_t eeprom_pins_read(const struct nic *n)
{
	return EEC_DEFAULT | n->spi.pins |
	       (n->spi.pins & EEC_REQUEST ? EEC_GRANT : 0) |
	       (data_out(n) ? EEC_DATA_OUT : 0);
}

void eeprom_pins_write(struct nic *n, uint32_t value)
{
	struct spi *spi = &n->spi;

	if (value & EEC_DESELECT)
		*spi = (struct spi){};
	else if (value & ~spi->pins & EEC_CLOCK && spi->clocks++ < HEADER_BITS)
		spi->received = spi->received << 1 | !!(value & EEC_DATA_IN);
	spi->pins = value &
		    (EEC_CLOCK | EEC_DESELECT | EEC_DATA_IN | EEC_REQUEST);
}
