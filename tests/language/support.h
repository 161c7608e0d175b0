/* What the tests of the language share: programs, and files in a scratch folder. */
#ifndef TESTS_LANGUAGE_SUPPORT_H
#define TESTS_LANGUAGE_SUPPORT_H

#include "tests/support/test.h"

/* A kernel that stores the value of VALUE. */
#define ANSWER_KERNEL "FERRY_KERNEL(answer, index(i), out(int, x)) { x[i] = VALUE; }"

/* A whole array as a span. */
#define ALL(array) FERRY_ARRAY(array, COUNT_OF(array))

/* A kernel of `source`, whose program is made once and lasts as long as the process. */
ferry_kernel *kernel_of(const char *source, const char *name);

ferry_program *program_of(const char *source, const ferry_program_options *options);
ferry_program *program_from(const char *path, const ferry_program_options *options);

/* Runs a program's ANSWER_KERNEL, and releases the program. */
int answer_of(ferry_program *program);

/* The same for a new program whose answer is `value`. */
void expect_answer(int value);

/* The status of making a program and asking for a kernel. */
ferry_status try_kernel(const char *source, const ferry_program_options *options, const char *name);

const ferry_device_info *device_info(void);
bool backend_is(const char *name);
void require_double(void);

/* Makes an empty folder the current one, until scratch_leave removes it. */
void scratch_enter(void);
void scratch_leave(void);

/* Each makes the folders on the way. */
void put_bytes(const char *path, const void *bytes, size_t length);
void put_file(const char *path, const char *text);
void put_script(const char *path, const char *text);

/* Sets a variable to the full path of something in the current folder. */
void set_path(const char *variable, const char *relative);

#endif
