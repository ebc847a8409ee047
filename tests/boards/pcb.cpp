// A serial port on the pins of a Verilated netlist. Its bit time is the host's own, not the chip's.
#include "Vtop.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

struct Context : VerilatedContext {
    Context() {
        threads(1);
        randReset(2);
        randSeed(7);
    }
};

struct Port {
    Context context;
    Vtop top{&context};
    double bit_cycles;
    double receiving = -1;  // Cycles since the start bit of the byte that is coming in.
    int frame = 0, bits = 0, framing_errors = 0, leds_low = 0, leds_high = 0;

    // One cycle. Gives the byte that it completes, or -1.
    int tick(bool rx) {
        top.rx = rx;
        top.clock = 0;
        top.eval();
        top.clock = 1;
        top.eval();
        leds_high |= top.leds;
        leds_low |= ~top.leds & 7;
        if (receiving < 0) {
            if (!top.tx) receiving = frame = bits = 0;
            return -1;
        }
        if (++receiving < (bits + 0.5) * bit_cycles) return -1;
        frame |= top.tx << bits;
        if (++bits < 10) return -1;
        receiving = -1;
        framing_errors += (frame & 0x201) != 0x200;
        return frame >> 1 & 0xff;
    }
};

EXPORT Port* port_open(double bit_cycles) {
    Port* port = new Port;
    port->bit_cycles = bit_cycles;
    return port;
}

EXPORT void port_close(Port* port) {
    Verilated::threadContextp(&port->context);
    delete port;
}

// Sends `input` with no gaps, waits `patience` cycles for a byte, and ends after `quiet` with none.
EXPORT int port_run(Port* port, const uint8_t* input, int size, uint8_t* output, int room,
                    int patience, int quiet) {
    int given = 0;
    long last = size * 10 * port->bit_cycles;
    for (long cycle = 0; cycle < last + (given ? quiet : patience); cycle++) {
        long bit = cycle / port->bit_cycles;
        int frame = bit / 10 < size ? 0x200 | input[bit / 10] << 1 : 0x3ff;
        int byte = port->tick(frame >> bit % 10 & 1);
        if (byte < 0) continue;
        output[given++] = byte;
        if (given == room) break;
        if (cycle > last) last = cycle;
    }
    return given;
}

EXPORT int port_violation(Port* port) { return port->top.violation; }
EXPORT int port_misuse(Port* port) { return port->top.misuse; }
EXPORT int port_framing_errors(Port* port) { return port->framing_errors; }

// The LEDs that have been both on and off.
EXPORT int port_leds_changed(Port* port) { return port->leds_low & port->leds_high; }
