// Clocks a Verilated core, with a beat always waiting at its sample port.
#include <cstring>

#include "Vtop.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

static void tick(Vtop* top) {
    top->clk = 1;
    top->eval();
    top->clk = 0;
}

EXPORT Vtop* core_open() {
    Vtop* top = new Vtop;
    top->rst = 1;
    top->eval();
    tick(top);
    top->rst = 0;
    top->answers_ready = 1;
    return top;
}

EXPORT void core_close(Vtop* top) { delete top; }

// Writes each word to its address, or reads it from there.
EXPORT void core_access(Vtop* top, bool write, uint64_t count, const uint32_t* addresses,
                        uint32_t* words) {
    top->bus_write = write;
    for (uint64_t n = 0; n < count; n++) {
        top->bus_address = addresses[n];
        top->bus_write_data = words[n];
        top->bus_valid = 1;
        for (bool ready = false; !ready; tick(top)) {
            top->eval();
            ready = top->bus_ready;
        }
        words[n] = top->bus_read_data;
    }
    top->bus_valid = 0;
}

// Feeds `size` bytes of samples, and runs until `count` answers have come and the core is idle.
EXPORT void core_feed(Vtop* top, const uint8_t* beats, uint64_t size, uint64_t beat_bytes,
                      uint8_t* answers, uint64_t count, uint64_t answer_bytes) {
    for (uint64_t sent = 0, given = 0; given < count || top->status_busy; tick(top)) {
        top->samples_valid = sent < size;
        if (sent < size) std::memcpy(&top->samples_payload, beats + sent, beat_bytes);
        top->eval();
        if (top->samples_valid && top->samples_ready) sent += beat_bytes;
        if (top->answers_valid)
            std::memcpy(answers + answer_bytes * given++, &top->answers_payload, answer_bytes);
    }
}
