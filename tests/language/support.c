/* Programs and scratch files for the tests of the language. */
#include "tests/language/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch[PATH_MAX];
static int previous_folder = -1;

ferry_program *program_of(const char *source, const ferry_program_options *options)
{
    ferry_program *program;
    ASSERT_OK(ferry_program_create(source, options, &program));
    return program;
}

ferry_program *program_from(const char *path, const ferry_program_options *options)
{
    ferry_program *program;
    ASSERT_OK(ferry_program_load(path, options, &program));
    return program;
}

ferry_kernel *kernel_of(const char *source, const char *name)
{
    static struct {
        const char *source;
        ferry_program *program;
    } made[16];
    size_t i = 0;
    while (made[i].source != NULL && made[i].source != source)
        ASSERT(++i < COUNT_OF(made));
    if (made[i].source == NULL) {
        made[i].program = program_of(source, NULL);
        made[i].source = source;
    }
    ferry_kernel *kernel;
    ASSERT_OK(ferry_program_kernel(made[i].program, name, &kernel));
    return kernel;
}

int answer_of(ferry_program *program)
{
    ferry_kernel *kernel;
    int answer = -1;
    ASSERT_OK(ferry_program_kernel(program, "answer", &kernel));
    ASSERT_OK(FERRY_LAUNCH(FERRY_SYNC, kernel, ferry_range1(0, 1), FERRY_ARRAY(&answer, 1)));
    ferry_program_release(program);
    return answer;
}

void expect_answer(int value)
{
    char define[32];
    snprintf(define, sizeof define, "VALUE=%d", value);
    const ferry_program_options options = {.defines = (const char *[]){define, NULL}};
    ck_assert_int_eq(answer_of(program_of(ANSWER_KERNEL, &options)), value);
}

ferry_status try_kernel(const char *source, const ferry_program_options *options, const char *name)
{
    ferry_program *program;
    ferry_kernel *kernel;
    ferry_status status = ferry_program_create(source, options, &program);
    if (status != FERRY_OK)
        return status;
    status = ferry_program_kernel(program, name, &kernel);
    ferry_program_release(program);
    return status;
}

const ferry_device_info *device_info(void)
{
    const ferry_device_info *info;
    ASSERT_OK(ferry_device_describe(NULL, &info));
    return info;
}

bool backend_is(const char *name)
{
    return strcmp(device_info()->backend, name) == 0;
}

void require_double(void)
{
    if (!device_info()->has_double)
        test_skip("the device has no double precision");
}

void scratch_enter(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/ferry-test-XXXXXX", parent != NULL ? parent : "/tmp");
    previous_folder = open(".", O_RDONLY | O_CLOEXEC);
    ASSERT(previous_folder >= 0 && mkdtemp(scratch) != NULL && chdir(scratch) == 0);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void scratch_leave(void)
{
    ASSERT(fchdir(previous_folder) == 0 && close(previous_folder) == 0);
    ASSERT(nftw(scratch, remove_one, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

void put_bytes(const char *path, const void *bytes, size_t length)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "we");
    ASSERT(file != NULL);
    ASSERT(fwrite(bytes, 1, length, file) == length);
    ASSERT(fclose(file) == 0);
}

void put_file(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

void put_script(const char *path, const char *text)
{
    put_file(path, text);
    ASSERT(chmod(path, 0700) == 0);
}

void set_path(const char *variable, const char *relative)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch, relative);
    ASSERT(setenv(variable, path, 1) == 0);
}
