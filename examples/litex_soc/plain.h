/* The `digits` perceptron in plain C. */
#include "mark1_core_driver.h"

void plain_learn(const uint8_t *retina, int label);
void plain_save_weights(mark1_core_weight *saved);
