/* For tests that steer a fake driver. */
#ifndef TESTS_FAKE_CONTROL_H
#define TESTS_FAKE_CONTROL_H

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fake/fake.h"

/* Loads the driver of FERRY_BACKEND without starting it. NULL if that is not a fake one. */
static inline struct fake_control *fake_control_find(void)
{
    const char *backend = getenv("FERRY_BACKEND");
    if (backend == NULL || strcmp(backend, "cpu") == 0)
        return NULL;
    void *driver =
        dlopen(strcmp(backend, "cuda") == 0 ? "libcuda.so.1" : "libOpenCL.so.1", RTLD_NOW);
    return driver != NULL ? dlsym(driver, "fake_control") : NULL;
}

#endif
