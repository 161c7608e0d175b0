/* ferry-bench: runs Ferry beside its baselines and peers on the devices present. */
#include <err.h>
#include <ftw.h>
#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "bench/bench.h"

enum { EXIT_USAGE = 2, MOST_DEVICES = 64 };

struct options options = {
    .source = BENCH_SOURCE, .turn_seconds = 0.02, .turns = 7, .limit_seconds = 30};

static struct {
    ferry_device *devices[MOST_DEVICES];
    int device_count;
    char **rows; /* ended by NULL; none means all */
    const char *csv;
} chosen;

static void print_rows(FILE *stream)
{
    fputs("Rows:", stream);
    for (const struct row *row = rows; row->name != NULL; row++) {
        if (row == rows || strcmp(row->name, row[-1].name) != 0)
            fprintf(stream, " %s", row->name);
    }
    fputc('\n', stream);
}

static void print_usage(FILE *stream)
{
    fputs("Usage: ferry-bench [OPTION]... [ROW]...\n"
          "Runs Ferry beside its baselines. It fails on a wrong result, not on a missed target.\n\n"
          "  --device NAME  only this device, such as cpu or cuda:1; may be repeated\n"
          "  --peers        also the peers that were built, which have no target\n"
          "  --csv FILE     also write the results there\n"
          "  --quick        small sizes and one turn, to check the results only\n"
          "  --turns N      turns for each side (7)\n"
          "  --limit N      seconds that a side may take over one step (30)\n"
          "  --source DIR   Ferry's source tree, if it has moved since the build\n\n",
          stream);
    print_rows(stream);
}

static int parse_count(const char *option, const char *text, int most)
{
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1 || count > most)
        errx(EXIT_USAGE, "%s takes a whole number from 1 to %d, not \"%s\"", option, most, text);
    return (int)count;
}

static void choose_device(const char *name)
{
    if (chosen.device_count == MOST_DEVICES)
        errx(EXIT_USAGE, "--device can be given %d times at most", MOST_DEVICES);
    if (ferry_device_find(name, &chosen.devices[chosen.device_count++]) != FERRY_OK)
        errx(EXIT_USAGE, "%s", ferry_error_message());
}

static void choose_rows(char **names)
{
    for (chosen.rows = names; *names != NULL; names++) {
        const struct row *row = rows;
        while (row->name != NULL && strcasecmp(row->name, *names) != 0)
            row++;
        if (row->name == NULL) {
            warnx("there is no row \"%s\"", *names);
            print_rows(stderr);
            exit(EXIT_USAGE);
        }
    }
}

static void parse_arguments(int argc, char **argv)
{
    static const struct option known[] = {{"device", required_argument, NULL, 'd'},
                                          {"peers", no_argument, NULL, 'p'},
                                          {"csv", required_argument, NULL, 'c'},
                                          {"quick", no_argument, NULL, 'q'},
                                          {"turns", required_argument, NULL, 't'},
                                          {"limit", required_argument, NULL, 'l'},
                                          {"source", required_argument, NULL, 's'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        switch (letter) {
        case 'd':
            choose_device(optarg);
            break;
        case 'p':
            options.peers = true;
            break;
        case 'c':
            chosen.csv = optarg;
            break;
        case 'q':
            options.quick = true;
            options.turns = 1;
            options.turn_seconds = 0.001;
            break;
        case 't':
            options.turns = parse_count("--turns", optarg, MOST_TURNS);
            break;
        case 'l':
            options.limit_seconds = parse_count("--limit", optarg, 24 * 3600);
            break;
        case 's':
            options.source = optarg;
            break;
        default:
            print_usage(letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    choose_rows(argv + optind);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(options.scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void find_folders(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bench/kernels", options.source);
    if (access(path, R_OK) != 0)
        err(EXIT_USAGE, "name Ferry's source tree with --source: %s", path);
    if (realpath("/proc/self/exe", path) == NULL)
        err(EXIT_FAILURE, "/proc/self/exe");
    snprintf(options.programs, sizeof options.programs, "%s/sides", dirname(path));

    const char *temporary = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/ferry-bench-XXXXXX",
             temporary != NULL && *temporary != '\0' ? temporary : "/tmp");
    if (mkdtemp(path) == NULL || realpath(path, options.scratch) == NULL)
        err(EXIT_FAILURE, "cannot make a folder in TMPDIR: %s", path);
    atexit(remove_scratch);
}

static bool applies(const struct row *row, const ferry_device_info *device)
{
    unsigned kind = device->is_gpu ? ON_CUDA : ON_CPU;
    if (strcmp(device->backend, "opencl") == 0)
        kind = device->is_gpu ? ON_OPENCL_GPU : ON_OPENCL_CPU;
    bool named = chosen.rows[0] == NULL;
    for (char **name = chosen.rows; *name != NULL; name++)
        named |= strcasecmp(*name, row->name) == 0;
    return named && (row->where & kind) != 0;
}

/* Returns the number of rows that it ran. */
static int run_device(const ferry_device_info *device, bool *right)
{
    int count = 0;
    for (const struct row *row = rows; row->name != NULL; row++) {
        if (!applies(row, device))
            continue;
        if (count++ == 0)
            report_device(device);
        for (int i = 0; i < MOST_VARIANTS && row->variants[i].label != NULL; i++)
            *right &= contest_run(row, &row->variants[i], device);
    }
    *right &= child_end_all();
    if (count > 0)
        putchar('\n');
    return count;
}

int main(int argc, char **argv)
{
    child_keep_environment();
    parse_arguments(argc, argv);
    find_folders();
    if (chosen.device_count == 0)
        FERRY_OR_EXIT(ferry_device_list(chosen.devices, MOST_DEVICES, &chosen.device_count));
    FILE *csv = chosen.csv != NULL ? fopen(chosen.csv, "we") : NULL;
    if (chosen.csv != NULL && csv == NULL)
        err(EXIT_USAGE, "cannot write %s", chosen.csv);

    report_begin(csv);
    bool right = true;
    int count = 0;
    for (int i = 0; i < chosen.device_count && i < MOST_DEVICES; i++) {
        const ferry_device_info *device;
        FERRY_OR_EXIT(ferry_device_describe(chosen.devices[i], &device));
        count += run_device(device, &right);
    }
    if (count == 0)
        errx(EXIT_USAGE, "none of these rows runs on these devices: see bench/README.md");
    report_end();
    if (csv != NULL && (ferror(csv) || fclose(csv) != 0))
        errx(EXIT_FAILURE, "cannot write all of %s: is its disk full?", chosen.csv);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
