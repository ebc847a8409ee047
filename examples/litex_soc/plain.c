/* The `digits` perceptron in plain C, written to be quick: a cell stops at the first window that
   fires, only active A-units are visited, and each one's weights lie side by side. */
#include "plain.h"

#include "wiring.h"

enum { BIAS = MARK1_CORE_A_UNITS, R_UNITS = MARK1_CORE_R_UNITS };

static int8_t weights[BIAS + 1][R_UNITS];
static int8_t *active[BIAS + 1];

/* Lists the weights of the active A-units and the biases, and gives their number. */
static int scan(const uint8_t *retina) {
    int count = 0, unit = 0;
    for (int stencil = 0; stencil < STENCILS; stencil++) {
        const int8_t *taps = stencils[stencil];
        const uint8_t *a = retina + taps[0], *b = retina + taps[1], *c = retina + taps[2];
        const uint8_t *d = retina + taps[3], *e = retina + taps[4];
        int threshold = taps[5];
        /* Unrolled, these loops leave each window's place a constant. */
#pragma GCC unroll 16
        for (int cell = 0; cell < CELLS; cell++, unit++) {
#pragma GCC unroll 16
            for (int window = cell ? cell_ends[cell - 1] : 0; window < cell_ends[cell]; window++) {
                int at = windows[window];
                if (a[at] + b[at] + c[at] - d[at] - e[at] >= threshold) {
                    active[count++] = weights[unit];
                    break;
                }
            }
        }
    }
    active[count++] = weights[BIAS];
    return count;
}

static int8_t saturated(int weight) {
    return weight > INT8_MAX ? INT8_MAX : weight < INT8_MIN ? INT8_MIN : weight;
}

void plain_learn(const uint8_t *retina, int label) {
    int count = scan(retina), scores[R_UNITS] = { 0 }, rival = label == 0;
    for (int at = 0; at < count; at++)
#pragma GCC unroll 16
        for (int r_unit = 0; r_unit < R_UNITS; r_unit++) scores[r_unit] += active[at][r_unit];
    for (int r_unit = 0; r_unit < R_UNITS; r_unit++)
        if (r_unit != label && scores[r_unit] > scores[rival]) rival = r_unit;
    if (scores[label] - scores[rival] > MARGIN) return;
    for (int at = 0; at < count; at++) {
        int8_t *own = active[at];
        own[label] = saturated(own[label] + STEP);
        own[rival] = saturated(own[rival] - STEP);
    }
}

void plain_save_weights(mark1_core_weight *saved) {
    for (int r_unit = 0; r_unit < R_UNITS; r_unit++)
        for (int unit = 0; unit <= BIAS; unit++) *saved++ = weights[unit][r_unit];
}
