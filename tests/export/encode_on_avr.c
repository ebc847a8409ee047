/* Encodes the samples in samples.h, and prints the pictures, then the most stack that it took. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>

#include "samples.h"

enum { PAINT = 0xa5 };
extern uint8_t __heap_start;

static void put(char letter) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = letter;
}

static void print(unsigned number) {
    put('=');
    for (int shift = number > 255 ? 12 : 4; shift >= 0; shift -= 4)
        put("0123456789abcdef"[number >> shift & 15]);
    put('\n');
}

int main(void) {
    static uint8_t inputs[sizeof *samples], picture[PICTURE_BYTES];
    volatile uint8_t *const top = (uint8_t *)SP, *byte;
    UCSR0B = _BV(TXEN0);
    for (byte = &__heap_start; byte < top; byte++) *byte = PAINT;
    for (size_t sample = 0; sample < sizeof samples / sizeof *samples; sample++) {
        memcpy_P(inputs, samples[sample], sizeof inputs);
        ENCODE((const void *)inputs, picture);
        for (size_t at = 0; at < sizeof picture; at++) print(picture[at]);
    }
    for (byte = &__heap_start; *byte == PAINT;) byte++;
    print(top - byte);
    cli();
    sleep_mode(); /* This ends the simulation. */
}
