/* Learns the digits in samples.h on the core and in plain C, and prints what run.py checks. */
#include <generated/csr.h>
#include <generated/mem.h>
#include <irq.h>

#include "mark1_core_driver.h"
#include "plain.h"
#include "samples.h"

static mark1_core_device core;

/* All that the driver needs of a processor. */
static uint32_t read_word(void *base, uint32_t offset) {
    return ((volatile uint32_t *)base)[offset / 4];
}

static void write_word(void *base, uint32_t offset, uint32_t word) {
    ((volatile uint32_t *)base)[offset / 4] = word;
}

static void print(const char *text) {
    for (; *text; text++) {
        while (uart_txfull_read()) {}
        uart_rxtx_write(*text);
    }
}

static void report(const char *name, uint32_t number) {
    char text[] = " = ........\n";
    for (int digit = 10; digit > 2; digit--, number >>= 4) text[digit] = "0123456789abcdef"[number % 16];
    print(name);
    print(text);
}

__attribute__((noreturn)) static void finish(const char *how, uint32_t number) {
    report(how, number);
    while (!uart_txempty_read()) {}
    for (;;) sim_finish_write(1);
}

static void check(mark1_core_status status) {
    if (status != MARK1_CORE_OK) finish("failed", status);
}

static uint32_t now(void) {
    timer0_uptime_latch_write(1);
    return (uint32_t)timer0_uptime_cycles_read();
}

static uint32_t digest(const mark1_core_weight *weights) {
    uint32_t value = 0x811c9dc5;
    for (uint32_t at = 0; at < MARK1_CORE_WEIGHTS; at++)
        value = (value ^ (uint8_t)weights[at]) * 0x01000193;
    return value;
}

/* The next sample is sent while the core works. mark1_core_learn would do one at a time. */
static uint32_t learn_on_the_core(int first, int end) {
    uint32_t start = now();
    for (int sent = first, answered = first; answered < end;) {
        mark1_core_status status = MARK1_CORE_NO_ROOM;
        if (sent < end) status = mark1_core_send(&core, pictures[sent], labels[sent], 1);
        if (status == MARK1_CORE_OK) sent++;
        else if (status != MARK1_CORE_NO_ROOM) check(status);
        if (mark1_core_receive(&core, NULL) == MARK1_CORE_OK) answered++;
    }
    return now() - start;
}

static volatile int answered = TRAINING, right;

void isr(void) {
    mark1_core_answer answer;
    while (mark1_core_receive(&core, &answer) == MARK1_CORE_OK)
        right += answer.class_number == labels[answered++];
}

static int classify_by_interrupts(void) {
    uint32_t control = MARK1_CORE_CONTROL_REGISTERS | MARK1_CORE_CONTROL_INTERRUPT;
    check(mark1_core_write(&core, MARK1_CORE_REG_CONTROL, control));
    mark1_ev_enable_write(1);
    irq_setmask(1 << MARK1_INTERRUPT);
    irq_setie(1);
    for (int sample = TRAINING; sample < SAMPLES; sample++)
        while (mark1_core_send(&core, pictures[sample], MARK1_CORE_NO_CLASS, 0) == MARK1_CORE_NO_ROOM) {}
    while (answered < SAMPLES) {}
    irq_setie(0);
    return right;
}

int main(void) {
    static mark1_core_weight weights[MARK1_CORE_WEIGHTS];
    check(mark1_core_open(&core, read_word, write_word, (void *)MARK1_BASE));
    report("core_cycles", learn_on_the_core(0, RACED));
    report("later_cycles", learn_on_the_core(RACED, TRAINING));
    report("right", classify_by_interrupts());
    check(mark1_core_save_weights(&core, 0, MARK1_CORE_WEIGHTS, weights));
    report("core_weights", digest(weights));

    uint32_t start = now();
    for (int sample = 0; sample < RACED; sample++) plain_learn(retinas[sample], labels[sample]);
    report("plain_cycles", now() - start);
    plain_save_weights(weights);
    report("plain_weights", digest(weights));
    finish("done", 0);
}
