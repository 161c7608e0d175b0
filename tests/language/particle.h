/* A struct with padding, which the host and flat.fk share. */
#ifndef TESTS_LANGUAGE_PARTICLE_H
#define TESTS_LANGUAGE_PARTICLE_H

#include <stdint.h>

typedef struct {
    int8_t kind;
    float position[3];
    int64_t serial;
    uint16_t flags;
} particle;

#endif
