// The world around a standalone device's pins: a host's UART, the flash model's array, and either
// an INMP441 microphone or a series of levels on the sensor's pins.
#include <deque>
#include <random>
#include <vector>

#include "Vtop.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

// As its data sheet describes it, with L/R tied low. It shares no constants with the gateware.
struct Microphone {
    std::deque<int32_t> sound;
    std::minstd_rand noise;
    uint64_t clocks = 0, since_ws = 0, ws_changes = 0;
    int32_t word = 0;
    bool sck = false, ws = false, sd = false, misused = false;

    void see(bool new_sck, bool new_ws) {
        if (new_sck && !sck) {
            clocks++, since_ws++;
            if (new_ws != ws) {
                misused |= ws_changes++ && since_ws != 32;
                since_ws = 0, ws = new_ws;
                if (!ws) next_word();
            }
        }
        // The sign follows one clock after WS, and the line floats outside the left word.
        if (sck && !new_sck) sd = !ws && since_ws < 24 ? word >> (23 - since_ws) & 1 : noise() & 16;
        sck = new_sck;
    }

    void next_word() {
        word = clocks < 1 << 18 ? noise() : 0;
        if (clocks >= 1 << 18 && !sound.empty()) word = sound.front(), sound.pop_front();
    }
};

struct Uart {
    std::deque<uint8_t> unsent;
    std::vector<uint8_t> heard;
    double bit_cycles, sending = -1, hearing = -1;
    int heard_bits = 0, byte = 0;

    bool send() {
        if (sending < 0 && unsent.empty()) return true;
        int bit = ++sending / bit_cycles;
        bool level = bit == 0 ? false : bit > 8 || unsent.front() >> (bit - 1) & 1;
        if (sending + 1 >= 10 * bit_cycles) sending = -1, unsent.pop_front();
        return level;
    }

    void hear(bool level) {
        if (hearing < 0 && level) return;
        if (++hearing < (heard_bits + 0.5) * bit_cycles) return;
        byte |= level << heard_bits++;
        if (heard_bits < 10) return;
        if (level) heard.push_back(byte >> 1);
        hearing = -1, heard_bits = byte = 0;
    }
};

struct Context : VerilatedContext {
    Context() {
        threads(1);
        randReset(2);  // Memories start from random bits, as a chip's may.
        randSeed(1);
    }
};

struct Board {
    Context context;
    Vtop top{&context};
    uint8_t* array;
    uint32_t address_mask;
    uint64_t cycles = 0, level_cycles = 1;
    bool listens, flash_changed = false;
    Microphone microphone;
    std::deque<int32_t> levels;
    Uart uart;

    void tick() {
        top.rx = uart.send();
        if (listens) {
            microphone.see(top.sensor_o & 1, top.sensor_o & 2);
            top.sensor_i = microphone.sd << 2;
        } else if (!levels.empty() && cycles % level_cycles == 0) {
            top.sensor_i = levels.front(), levels.pop_front();
        }
        top.clk = 0;
        top.eval();
        uint8_t& cell = array[top.array_address & address_mask];
        flash_changed = top.array_write && cell != top.array_new_data;
        if (flash_changed) cell = top.array_new_data;
        top.clk = 1;
        top.eval();
        top.array_data = array[top.array_address & address_mask];
        uart.hear(top.tx);
        cycles++;
    }

    uint32_t panel() { return top.lights | top.outputs << 8; }
    uint64_t unplayed() { return microphone.sound.size() + levels.size(); }
};

EXPORT Board* board_open(uint8_t* array, uint64_t size, uint64_t part, double bit_cycles,
                         bool listens) {
    Board* board = new Board;
    board->array = array, board->address_mask = size - 1, board->listens = listens;
    board->uart.bit_cycles = bit_cycles;
    Vtop& top = board->top;
    top.part = part, top.rx = 1, top.buttons = top.sensor_i = 0, top.rst = 1;
    for (int edge = 0; edge < 8; edge++) top.clk = edge & 1, top.eval();
    top.rst = 0;
    return board;
}

EXPORT void board_close(Board* board) {
    Verilated::threadContextp(&board->context);
    delete board;
}

EXPORT void board_send(Board* board, const uint8_t* bytes, uint64_t count) {
    board->uart.unsent.insert(board->uart.unsent.end(), bytes, bytes + count);
}

EXPORT void board_receive(Board* board, uint8_t* bytes) {
    std::copy(board->uart.heard.begin(), board->uart.heard.end(), bytes);
    board->uart.heard.clear();
}

EXPORT void board_play(Board* board, const int32_t* values, uint64_t count, uint64_t cycles) {
    auto& queue = board->listens ? board->microphone.sound : board->levels;
    queue.insert(queue.end(), values, values + count);
    board->level_cycles = cycles;
}

struct State {
    uint64_t cycles, panel, heard, unsent, unplayed, flash_changed, violation, misused, programs,
        erases;
};

// Stops early when an LED or an output changes, and if asked to when a byte of the flash does.
EXPORT void board_run(Board* board, uint64_t cycles, uint64_t buttons, bool watch_flash,
                      State* state) {
    Vtop& top = board->top;
    top.buttons = buttons;
    board->flash_changed = false;
    for (uint32_t panel = board->panel(); cycles-- && panel == board->panel();) {
        board->tick();
        if (watch_flash && board->flash_changed) break;
    }
    *state = {board->cycles,     board->panel(),       board->uart.heard.size(),
              board->uart.unsent.size(), board->unplayed(), board->flash_changed,
              top.violation,     board->microphone.misused, top.programs, top.erases};
}
