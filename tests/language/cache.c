/* The disk cache. A rebuild shows in that a new file has taken the entry's place. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/language/support.h"

#define DIGITS "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcde"

static char entry[PATH_MAX];

static void enter_with_cache(void)
{
    scratch_enter();
    set_path("FERRY_CACHE_DIR", "cache");
}

/* Leaves the last match in `entry`. */
static size_t count_files(const char *pattern)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    const size_t count = found.gl_pathc;
    snprintf(entry, sizeof entry, "%s", found.gl_pathv[count - 1]);
    globfree(&found);
    return count;
}

static struct stat facts_of(const char *path)
{
    struct stat facts;
    ASSERT_THAT(lstat(path, &facts) == 0, "%s is missing", path);
    return facts;
}

static void set_age(const char *path, time_t seconds)
{
    const struct timespec then = {time(NULL) - seconds, 0};
    ASSERT(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0) == 0);
}

/* Holding the old file keeps its number from being used again. */
static bool rebuilds(int value)
{
    const int old = open(entry, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    const ino_t before = facts_of(entry).st_ino;
    expect_answer(value);
    const bool is_new = facts_of(entry).st_ino != before;
    close(old);
    return is_new;
}

TEST_ALONE(a_second_build_reads_the_private_entry_of_the_first)
{
    enter_with_cache();
    umask(0);
    expect_answer(1);
    ASSERT(count_files("cache/*") == 1 && !rebuilds(1));
    ASSERT((facts_of("cache").st_mode & 0777) == 0700 && (facts_of(entry).st_mode & 0777) == 0600);
    expect_answer(2);
    ASSERT(count_files("cache/*") == 2);
    scratch_leave();
}

static void flip_byte(off_t offset)
{
    const int file = open(entry, O_RDWR | O_CLOEXEC);
    unsigned char byte;
    ASSERT(pread(file, &byte, 1, offset) == 1);
    byte ^= 0x40;
    ASSERT(pwrite(file, &byte, 1, offset) == 1 && close(file) == 0);
}

TEST_ALONE(a_damaged_entry_is_rebuilt)
{
    enter_with_cache();
    expect_answer(1);
    ASSERT(count_files("cache/*") == 1);
    ASSERT(truncate(entry, facts_of(entry).st_size / 2) == 0 && rebuilds(1));
    ASSERT(truncate(entry, 0) == 0 && rebuilds(1));
    ASSERT(truncate(entry, facts_of(entry).st_size + 1) == 0 && rebuilds(1));
    const off_t offsets[] = {39, 100, facts_of(entry).st_size / 2};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        flip_byte(offsets[i]);
        ASSERT(rebuilds(1));
    }
    ASSERT(!rebuilds(1));
    scratch_leave();
}

TEST_ALONE(an_entry_that_others_could_have_written_is_not_run)
{
    enter_with_cache();
    expect_answer(1);
    ASSERT(count_files("cache/*") == 1);
    ASSERT(chmod(entry, 0620) == 0 && rebuilds(1));
    ASSERT(rename(entry, "moved") == 0 && symlink("../moved", entry) == 0 && rebuilds(1));
    ASSERT(unlink(entry) == 0 && mkfifo(entry, 0600) == 0 && rebuilds(1));
    if (geteuid() == 0 && chown(entry, 1, 1) == 0)
        ASSERT(rebuilds(1));
    scratch_leave();
}

TEST_ALONE(an_entry_under_anothers_name_is_not_run)
{
    enter_with_cache();
    expect_answer(1);
    ASSERT(count_files("cache/*") == 1 && rename(entry, "first") == 0);
    expect_answer(2);
    ASSERT(count_files("cache/*") == 1 && rename("first", entry) == 0 && rebuilds(2));
    scratch_leave();
}

TEST_ALONE(a_deep_header_of_the_same_size_and_date_gives_new_code)
{
    enter_with_cache();
    put_file("a.fk", "#include \"b.h\"\n" ANSWER_KERNEL);
    put_file("b.h", "#include \"c.h\"\n");
    put_file("c.h", "#define VALUE 1\n");
    const struct stat before = facts_of("c.h");
    ck_assert_int_eq(answer_of(program_from("a.fk", NULL)), 1);
    put_file("c.h", "#define VALUE 2\n");
    ASSERT(utimensat(AT_FDCWD, "c.h", (struct timespec[]){before.st_atim, before.st_mtim}, 0) == 0);
    ck_assert_int_eq(answer_of(program_from("a.fk", NULL)), 2);
    scratch_leave();
}

/* Other backends than the CPU take too much memory for 32 processes on a small machine. */
TEST_ALONE(many_processes_fill_an_empty_cache_at_once)
{
    enter_with_cache();
    const char *backend = getenv("FERRY_BACKEND");
    const int count = backend != NULL && strcmp(backend, "cpu") == 0 ? 32 : 6;
    int start[2];
    ASSERT(pipe(start) == 0);
    for (int i = 0; i < count; i++) {
        if (fork() == 0) {
            char byte;
            close(start[1]);
            const bool has_started = read(start[0], &byte, 1) == 0;
            ferry_program *program = program_of("#define VALUE 1\n" ANSWER_KERNEL, NULL);
            _exit(has_started && answer_of(program) == 1 ? 0 : 1);
        }
    }
    close(start[1]);
    for (int i = 0, status; i < count; i++)
        ASSERT(wait(&status) > 0 && status == 0);
    ASSERT(count_files("cache/*") == 1);
    scratch_leave();
}

TEST_ALONE(a_killed_writers_draft_blocks_nothing_and_goes_in_time)
{
    enter_with_cache();
    put_file("cache/" DIGITS "0.ferry-oldold", "half");
    put_file("cache/" DIGITS "0.ferry-newnew", "half");
    set_age("cache/" DIGITS "0.ferry-oldold", 7200);
    expect_answer(1);
    ASSERT(count_files("cache/*.ferry") == 1);
    ASSERT(count_files("cache/*-oldold") == 0 && count_files("cache/*-newnew") == 1);
    scratch_leave();
}

static void put_old_file(const char *path, off_t bytes, time_t age)
{
    put_file(path, "");
    ASSERT(truncate(path, bytes) == 0);
    set_age(path, age);
}

TEST_ALONE(the_least_recently_used_entries_make_room)
{
    enter_with_cache();
    setenv("FERRY_CACHE_SIZE", "16M", 1);
    expect_answer(1);
    ASSERT(count_files("cache/*") == 1);
    set_age(entry, 9000);
    ASSERT(!rebuilds(1));
    put_old_file("cache/" DIGITS "1.ferry", 8 << 20, 8000);
    put_old_file("cache/" DIGITS "2.ferry", 8 << 20, 7000);
    put_old_file("cache/thesis.ferry", 32 << 20, 99000);
    expect_answer(2);
    ASSERT(!rebuilds(1));
    ASSERT(count_files("cache/" DIGITS "1.ferry") == 0 && count_files("cache/*") == 4);
    scratch_leave();
}

TEST_EACH_ALONE(a_cache_that_is_off_too_small_or_unwritable_is_not_needed, 3)
{
    enter_with_cache();
    if (variant == 2)
        put_file("cache", "a file, where a folder should be");
    else
        setenv("FERRY_CACHE_SIZE", variant == 0 ? "0" : "100", 1);
    expect_answer(1);
    ASSERT(count_files("cache/*") == 0);
    scratch_leave();
}

TEST_ALONE(the_default_folder_follows_xdg_and_then_home)
{
    scratch_enter();
    unsetenv("FERRY_CACHE_DIR");
    set_path("HOME", "home");
    set_path("XDG_CACHE_HOME", "xdg");
    expect_answer(1);
    setenv("XDG_CACHE_HOME", "relative", 1);
    expect_answer(1);
    ASSERT(count_files("xdg/ferry/*") == 1 && count_files("home/.cache/ferry/*") == 1);
    scratch_leave();
}

#define ODD "a b 'c' \"d\" $(touch ran) `touch ran`; caf\xc3\xa9"

TEST_ALONE(paths_with_spaces_quotes_and_accents_reach_no_shell)
{
    scratch_enter();
    put_file(ODD "/include/a.h", "#define VALUE 7\n");
    put_file(ODD "/a.fk", "#include <a.h>\n" ANSWER_KERNEL);
    set_path("FERRY_CACHE_DIR", ODD "/cache");
    set_path("TMPDIR", ODD);
    const ferry_program_options options = {.include_paths = (const char *[]){ODD "/include", NULL}};
    ck_assert_int_eq(answer_of(program_from(ODD "/a.fk", &options)), 7);
    ASSERT(count_files("*/cache/*.ferry") == 1 && count_files("*") == 1);
    ASSERT(count_files("*/ferry-*") == 0);
    scratch_leave();
}
