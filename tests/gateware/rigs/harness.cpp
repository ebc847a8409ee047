// Clocks a Verilated rig, feeds its input streams from queues and collects its output streams,
// all under random stalls. It knows nothing of what the streams carry.
#include <deque>
#include <random>

#include "Vtop.h"
#if VM_COVERAGE
#include "verilated_cov.cpp"
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

static const int STREAMS = 16;

struct Stream {
    std::deque<uint64_t> items;
    int stall_percent = 0, stalled_for = 0;
    bool waiting = false;  // An item was offered in the last cycle, and not taken.
    uint64_t offered = 0;
};

struct Context : VerilatedContext {
    Context() {
        threads(1);
        randReset(2);
        randSeed(1);
    }
};

struct Rig {
    Context context;
    Vtop top{&context};
    Stream in[STREAMS], out[STREAMS];
    int inputs, outputs;
    std::minstd_rand random;
    uint64_t cycles = 0, withdrawn = 0;

    // Mostly short stalls, and now and then one that is long enough to fill every buffer.
    bool stalls(Stream& stream) {
        if (stream.stalled_for) return stream.stalled_for--;
        if (!stream.stall_percent || int(random() % 100) >= stream.stall_percent) return false;
        if (random() % 256 == 0) stream.stalled_for = 300;
        return true;
    }

    bool cycle() {
        bool moved = false;
        top.in_valid = top.out_ready = 0;
        for (int n = 0; n < inputs; n++) {
            bool valid = in[n].waiting || (!in[n].items.empty() && !stalls(in[n]));
            uint64_t payload = valid ? in[n].items.front() : random() * 0x9e3779b97f4a7c15 >> 8;
            top.in_valid |= valid << n;
            top.in_payload[2 * n] = payload, top.in_payload[2 * n + 1] = payload >> 32;
        }
        for (int n = 0; n < outputs; n++) top.out_ready |= !stalls(out[n]) << n;
        top.clk = 0;
        top.eval();
        for (int n = 0; n < inputs; n++) {
            bool valid = top.in_valid >> n & 1, ready = top.in_ready >> n & 1;
            in[n].waiting = valid && !ready;
            if (valid && ready) in[n].items.pop_front(), moved = true;
        }
        for (int n = 0; n < outputs; n++) {
            bool valid = top.out_valid >> n & 1, ready = top.out_ready >> n & 1;
            uint64_t payload = top.out_payload[2 * n] | uint64_t(top.out_payload[2 * n + 1]) << 32;
            withdrawn += out[n].waiting && (!valid || payload != out[n].offered);
            out[n].waiting = valid && !ready, out[n].offered = payload;
            if (valid && ready) out[n].items.push_back(payload), moved = true;
        }
        top.clk = 1;
        top.eval();
        cycles++;
        return moved;
    }
};

EXPORT void rig_reset(Rig* rig) {
    for (Stream& stream : rig->in) stream.items.clear(), stream.waiting = false;
    rig->top.rst = 1;
    rig->cycle();
    rig->top.rst = 0;
    for (Stream& stream : rig->out) stream.items.clear(), stream.waiting = false;
}

EXPORT Rig* rig_open(uint64_t inputs, uint64_t outputs, uint64_t mutant) {
    Rig* rig = new Rig;
    rig->inputs = inputs, rig->outputs = outputs, rig->top.mutant = mutant;
    rig_reset(rig);
    return rig;
}

EXPORT void rig_close(Rig* rig, const char* coverage_path) {
    Verilated::threadContextp(&rig->context);
#if VM_COVERAGE
    rig->context.coveragep()->write(coverage_path);
#endif
    delete rig;
}

EXPORT void rig_stall(Rig* rig, uint64_t is_output, uint64_t stream, uint64_t percent) {
    Stream& chosen = (is_output ? rig->out : rig->in)[stream];
    chosen.stall_percent = percent, chosen.stalled_for = 0;
}

EXPORT void rig_send(Rig* rig, uint64_t stream, const uint64_t* items, uint64_t count) {
    rig->in[stream].items.insert(rig->in[stream].items.end(), items, items + count);
}

// Runs for `cycles`, or until `stream` has given `count` items, or nothing has moved for `quiet`
// cycles. Gives how many items that stream holds.
EXPORT uint64_t rig_run(Rig* rig, uint64_t cycles, uint64_t quiet, uint64_t stream, uint64_t count) {
    for (uint64_t still = 0; cycles-- && still < quiet && rig->out[stream].items.size() < count;)
        still = rig->cycle() ? 0 : still + 1;
    return rig->out[stream].items.size();
}

EXPORT void rig_take(Rig* rig, uint64_t stream, uint64_t* items, uint64_t count) {
    for (auto& held = rig->out[stream].items; count--; held.pop_front()) *items++ = held.front();
}

EXPORT uint64_t rig_cycles(Rig* rig) { return rig->cycles; }

EXPORT uint64_t rig_withdrawn(Rig* rig) { return rig->withdrawn; }
