// Clocks the Verilated device and moves bytes to and from its streams. It knows no protocol,
// except that a zero ends a frame. With STORE and SDRAM, it also lends those models their arrays.
#include "Vtop.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

// The device's `idle` may flicker while a byte crosses its framing, but never for this long.
static const int IDLE_CYCLES = 32;

struct Context : VerilatedContext {
    Context() {
        threads(1);
        randReset(2);  // Memories start from random bits, as a chip's may.
        randSeed(1);
        traceEverOn(VM_TRACE);
    }
};

struct Board {
    Context context;
    Vtop top{&context};
    uint64_t cycles = 0;
    bool recording = false;
#if VM_TRACE
    VerilatedVcdC waves;
#endif

#if STORE
    uint8_t* array;
    uint32_t address_mask;

#if SDRAM
    uint16_t* cells;

    void clock_cells() {
        if (top.cells_write) cells[top.cells_address] = top.cells_new_data;
        set_clock(1);
        top.cells_data = cells[top.cells_address];
    }
    int misuse() { return top.misuse; }
#else
    void clock_cells() { set_clock(1); }
    int misuse() { return 0; }
#endif

    void tick() {
        if (top.array_write) array[top.array_address & address_mask] = top.array_new_data;
        clock_cells();
        top.array_data = array[top.array_address & address_mask];
    }
    bool working() { return top.feeding || top.working; }
    int violation() { return top.violation; }
#else
    void tick() { set_clock(1); }
    bool working() { return false; }
    int violation() { return 0; }
    int misuse() { return 0; }
#endif

    void set_clock(bool level) {
        top.clk = level;
        top.eval();
#if VM_TRACE
        if (recording) waves.dump(20 * cycles + 10 * level);
#endif
    }
};

EXPORT void board_reset(Board* board) {
    board->top.rx_valid = 0;
    board->top.tx_ready = 1;
    board->top.rst = 1;
    board->set_clock(0);
    board->tick();
    board->cycles++;
    board->top.rst = 0;
}

EXPORT Board* board_open(const char* waves_path, uint8_t* array, uint64_t size, uint64_t part,
                         uint16_t* cells, uint64_t faults) {
    Board* board = new Board;
#if STORE
    board->array = array;
    board->address_mask = size - 1;
    board->top.part = part;
#endif
#if SDRAM
    board->cells = cells;
    board->top.faults = faults;
#endif
#if VM_TRACE
    board->top.trace(&board->waves, 99);
    board->waves.open(waves_path);
#endif
    board_reset(board);
    return board;
}

EXPORT void board_close(Board* board) {
    Verilated::threadContextp(&board->context);
    delete board;
}

EXPORT void board_record(Board* board, bool recording) { board->recording = recording; }

EXPORT uint64_t board_cycles(Board* board) { return board->cycles; }

EXPORT uint64_t board_flash_work(Board* board, bool erases) {
#if STORE
    return erases ? board->top.erases : board->top.programs;
#else
    return 0;
#endif
}

struct Transfer {
    uint64_t taken, given, idle, violation, misuse;
};

// Feeds `input`, then runs on until a frame has come out or the device is idle. It stops early
// when `output` is full or `cycles` are spent. The clock stands still between calls, so a host
// that keeps requests in flight feeds the core at full speed. While the store or the flash works
// by itself, it runs for `latency` more cycles, which stand for the host's round trip.
EXPORT void board_run(Board* board, const uint8_t* input, uint64_t input_size, uint8_t* output,
                      uint64_t output_size, uint64_t cycles, uint64_t latency, Transfer* transfer) {
    Vtop& top = board->top;
    uint64_t taken = 0, given = 0;
    int idle = 0;
    bool framed = false;
    while (cycles-- && given < output_size && idle < IDLE_CYCLES) {
        top.rx_valid = taken < input_size;
        if (top.rx_valid) top.rx_payload = input[taken];
        else if (top.idle && board->working() && latency) latency--, idle = 0;
        else if (framed && !(board->working() && latency)) break;
        board->set_clock(0);
        taken += top.rx_valid && top.rx_ready;
        idle = top.idle && !top.rx_valid ? idle + 1 : 0;
        if (top.tx_valid) {
            output[given++] = top.tx_payload;
            framed |= top.tx_payload == 0;
        }
        board->tick();
        board->cycles++;
    }
    *transfer = {taken, given, idle == IDLE_CYCLES, uint64_t(board->violation()),
                 uint64_t(board->misuse())};
}
