/* {{ mark }}: {{ name }}_driver.h over a serial line, to a flashed board. */
#ifndef {{ NAME }}_SERIAL_H
#define {{ NAME }}_SERIAL_H

#include "{{ name }}_driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/* You supply these, for 8 data bits, no parity and 1 stop bit, at the board's baud rate.
   `get` waits for a byte, and gives -1 if none comes in the time that a reply can take to start.
   50 ms suits a board, counted from when the last byte that was put has left. */
typedef void {{ name }}_put_byte(void *context, uint8_t byte);
typedef int {{ name }}_get_byte(void *context);

/* Give `&line.device` to the driver's functions. The other fields are the transport's. */
typedef struct {
    {{ name }}_device device;
    {{ name }}_put_byte *put;
    {{ name }}_get_byte *get;
    {{ name }}_status failure;
    uint16_t sequence;
    uint8_t answer[1 + {{ NAME }}_LEAD_BYTES];
} {{ name }}_serial;

/* Connects, and checks the board's fingerprint. Weights and settings stay.
   Each request then waits for its reply, and is sent again if either is lost, but acts only once. */
{{ name }}_status {{ name }}_open_serial({{ name }}_serial *line, {{ name }}_put_byte *put,
    {{ name }}_get_byte *get, void *context);

#ifdef __cplusplus
}
#endif

#endif
