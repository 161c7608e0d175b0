/* Reads a Matrix Market file in coordinate format. Memory grows with the entries that are really
 * there, never with what the size line claims. */
#include "matrix.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The format allows 1024 characters in a line. The banner has the most words. */
enum { LINE_BYTES = 1024, MOST_WORDS = 5 };

struct entry {
    int32_t row; /* among this rank's rows */
    int32_t column;
    double value;
};

struct reader {
    FILE *file;
    const char *path;
    struct problem *problem;
    long long line_number;
    char line[LINE_BYTES + 1];
    char *words[MOST_WORDS];
    int word_count; /* of the whole line; 0 at the end of the file */

    bool is_pattern, is_symmetric;
    bool seen_above, seen_below; /* entries on each side of the diagonal */
    long long order, promised;

    int32_t first, end; /* this rank's rows */
    struct entry *kept;
    size_t kept_count, kept_capacity;
};

__attribute__((format(printf, 2, 3))) static void complain(struct reader *reader,
                                                           const char *format, ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    snprintf(reader->problem->text, sizeof reader->problem->text, "%.512s:%lld: %s", reader->path,
             reader->line_number > 0 ? reader->line_number : 1, cause);
}

#define REFUSE(...) (complain(__VA_ARGS__), false)

/* Reads up to LF, CRLF or CR. Only a comment may be longer than the limit. */
static bool read_line(struct reader *reader, bool *at_end)
{
    size_t length = 0;
    int c = getc_unlocked(reader->file);
    *at_end = c == EOF;
    reader->line_number += !*at_end;
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(reader->file)) {
        if (c == '\0')
            return REFUSE(reader, "this is not plain text; unpack the file if it is compressed, or "
                                  "save it as ASCII or UTF-8");
        if (length == LINE_BYTES && reader->line[0] != '%')
            return REFUSE(reader, "the line is longer than %d characters", LINE_BYTES);
        if (length < LINE_BYTES && (length > 0 || (c != ' ' && c != '\t')))
            reader->line[length++] = (char)c;
    }
    if (c == '\r' && (c = getc_unlocked(reader->file)) != '\n')
        ungetc(c, reader->file);
    if (ferror(reader->file))
        return REFUSE(reader, "%s", strerror(errno));
    reader->line[length] = '\0';
    return true;
}

/* Splits the next line that holds anything into words. The banner is the one comment that counts.
 */
static bool read_words(struct reader *reader, bool is_banner)
{
    reader->word_count = 0;
    while (reader->word_count == 0) {
        bool at_end = false;
        if (!read_line(reader, &at_end))
            return false;
        if (at_end)
            break;
        char *text = reader->line;
        if (reader->line_number == 1 && strncmp(text, "\xEF\xBB\xBF", 3) == 0)
            text += 3;
        if (!is_banner)
            text[strcspn(text, "%")] = '\0';
        for (const char *c = text; *c != '\0'; c++)
            if (!isprint((unsigned char)*c) && !isspace((unsigned char)*c))
                return REFUSE(reader,
                              "byte 0x%02X is not printable ASCII; retype the line, which may hold "
                              "a no-break space or a typographic minus",
                              (unsigned)(unsigned char)*c);
        char *rest = NULL;
        for (char *word; (word = strtok_r(text, " \t\f\v", &rest)) != NULL; text = NULL) {
            if (reader->word_count < MOST_WORDS)
                reader->words[reader->word_count] = word;
            reader->word_count++;
        }
    }
    return true;
}

static bool word_is(const struct reader *reader, int word, const char *text)
{
    return strcasecmp(reader->words[word], text) == 0;
}

static bool read_banner(struct reader *reader)
{
    if (!read_words(reader, true))
        return false;
    if (reader->word_count == 0)
        return REFUSE(reader, "the file is empty");
    if (reader->word_count != 5 || !word_is(reader, 0, "%%MatrixMarket") ||
        !word_is(reader, 1, "matrix"))
        return REFUSE(reader, "a Matrix Market file starts with a line such as "
                              "\"%%%%MatrixMarket matrix coordinate real general\"");
    if (!word_is(reader, 2, "coordinate"))
        return REFUSE(reader, "the format is \"%.40s\", but cg reads only coordinate",
                      reader->words[2]);
    reader->is_pattern = word_is(reader, 3, "pattern");
    if (!reader->is_pattern && !word_is(reader, 3, "real") && !word_is(reader, 3, "integer"))
        return REFUSE(reader, "the values are \"%.40s\", but cg reads real, integer or pattern",
                      reader->words[3]);
    reader->is_symmetric = word_is(reader, 4, "symmetric");
    if (!reader->is_symmetric && !word_is(reader, 4, "general"))
        return REFUSE(reader, "the symmetry is \"%.40s\", but cg reads general or symmetric",
                      reader->words[4]);
    return true;
}

static bool take_integer(struct reader *reader, int word, const char *what, long long most,
                         long long *value)
{
    const char *text = reader->words[word];
    char *end = NULL;
    *value = strtoll(text, &end, 10); /* an overflow saturates, and so is out of range */
    if (*end != '\0')
        return REFUSE(reader, "the %s \"%.40s\" is not a whole number", what, text);
    if (*value < 1 || *value > most)
        return REFUSE(reader, "the %s %.40s is out of range; it must be from 1 to %lld", what, text,
                      most);
    return true;
}

static bool take_value(struct reader *reader, char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    const char stop = *end;
    if (end != text && (stop == 'D' || stop == 'd')) { /* Fortran's exponent */
        char *exponent = end;
        *exponent = 'e';
        *value = strtod(text, &end);
        *exponent = stop;
    }
    if (*end != '\0' || !isfinite(*value))
        return REFUSE(reader, "the value \"%.40s\" is not a finite number such as -1.5e3", text);
    return true;
}

static bool read_size(struct reader *reader)
{
    long long columns = 0;
    if (!read_words(reader, false))
        return false;
    if (reader->word_count == 0)
        return REFUSE(reader, "the file is cut off before its size line");
    if (reader->word_count != 3)
        return REFUSE(reader, "the size line must hold three numbers: rows, columns and entries");
    if (!take_integer(reader, 0, "number of rows", INT32_MAX, &reader->order) ||
        !take_integer(reader, 1, "number of columns", INT32_MAX, &columns))
        return false;
    if (columns != reader->order)
        return REFUSE(reader, "the matrix is %lld by %lld, but cg needs a square one",
                      reader->order, columns);
    /* Repeated entries add up, so a small matrix may have more entries than places. */
    const long long most = columns * columns > INT32_MAX ? columns * columns : INT32_MAX;
    if (!take_integer(reader, 2, "number of entries", most, &reader->promised))
        return false;
    if (reader->promised < reader->order)
        return REFUSE(reader, "%lld rows need as many diagonal entries, but there are only %lld",
                      reader->order, reader->promised);
    return true;
}

static bool keep(struct reader *reader, long long row, long long column, double value)
{
    if (row < reader->first || row >= reader->end)
        return true;
    if (reader->kept_count == INT32_MAX)
        return REFUSE(reader, "one rank holds at most %d entries; use more ranks", INT32_MAX);
    if (reader->kept_count == reader->kept_capacity) {
        const size_t capacity = 2 * reader->kept_capacity + 1024;
        struct entry *grown = realloc(reader->kept, capacity * sizeof *grown);
        if (grown == NULL)
            return REFUSE(reader, "memory ran out; use more nodes");
        reader->kept = grown;
        reader->kept_capacity = capacity;
    }
    reader->kept[reader->kept_count++] =
        (struct entry){(int32_t)(row - reader->first), (int32_t)column, value};
    return true;
}

static bool take_entry(struct reader *reader)
{
    long long row = 0;
    long long column = 0;
    double value = 1;
    const int expected = reader->is_pattern ? 2 : 3;
    if (reader->word_count < expected && feof(reader->file))
        return REFUSE(reader, "the file is cut off in the middle of an entry");
    if (reader->word_count != expected)
        return REFUSE(reader, "an entry must hold %s, with spaces between",
                      reader->is_pattern ? "a row and a column" : "a row, a column and a value");
    if (!take_integer(reader, 0, "row", reader->order, &row) ||
        !take_integer(reader, 1, "column", reader->order, &column) ||
        (!reader->is_pattern && !take_value(reader, reader->words[2], &value)))
        return false;
    if (reader->is_symmetric && row != column) {
        reader->seen_above |= row < column;
        reader->seen_below |= row > column;
        if (reader->seen_above && reader->seen_below)
            return REFUSE(reader, "a symmetric file holds one triangle, but this has entries in "
                                  "both; if it holds the whole matrix, call it general");
        if (!keep(reader, column - 1, row - 1, value))
            return false;
    }
    return keep(reader, row - 1, column - 1, value);
}

static bool read_entries(struct reader *reader)
{
    for (long long count = 0; count < reader->promised; count++) {
        if (!read_words(reader, false))
            return false;
        if (reader->word_count == 0)
            return REFUSE(reader, "the file is cut off after %lld of its %lld entries", count,
                          reader->promised);
        if (!take_entry(reader))
            return false;
    }
    if (!read_words(reader, false))
        return false;
    if (reader->word_count > 0)
        return REFUSE(reader, "the file goes on after the %lld entries that its size line gives",
                      reader->promised);
    return true;
}

static int by_position(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static struct csr compress(struct entry *entries, size_t count, int32_t rows)
{
    struct csr csr = csr_create(rows, (int64_t)count);
    if (count > 0)
        qsort(entries, count, sizeof *entries, by_position);
    int32_t last = -1;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_position(&entries[i - 1], &entries[i]) != 0) {
            csr.columns[++last] = entries[i].column;
            csr.starts[entries[i].row + 1]++;
        }
        csr.values[last] += entries[i].value;
    }
    for (int32_t row = 0; row < rows; row++)
        csr.starts[row + 1] += csr.starts[row];
    return csr;
}

bool matrix_read(const char *path, int rank, int ranks, struct matrix *matrix,
                 struct problem *problem)
{
    struct reader reader = {.file = fopen(path, "rb"), .path = path, .problem = problem};
    if (reader.file == NULL) {
        snprintf(problem->text, sizeof problem->text, "%.512s: %s", path, strerror(errno));
        return false;
    }
    bool good = read_banner(&reader) && read_size(&reader);
    if (good) {
        reader.first = first_row((int32_t)reader.order, rank, ranks);
        reader.end = first_row((int32_t)reader.order, rank + 1, ranks);
        good = read_entries(&reader);
    }
    if (good)
        *matrix =
            (struct matrix){(int32_t)reader.order, reader.first,
                            compress(reader.kept, reader.kept_count, reader.end - reader.first)};
    free(reader.kept);
    fclose(reader.file);
    return good;
}
