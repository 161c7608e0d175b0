/* Assertions about statuses and messages. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/test.h"

void test_fail(const char *file, int line, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    _ck_assert_failed(file, line, "", "%s", message);
    abort();
}

void test_expect_ok(const char *file, int line, const char *call, ferry_status status)
{
    if (status != FERRY_OK)
        test_fail(file, line, "%s gave status %d: %s", call, (int)status, ferry_error_message());
}

void test_expect_failure(const char *file, int line, const char *call, ferry_status status,
                         int expected, ...)
{
    const char *message = status != FERRY_OK ? ferry_error_message() : "success";
    if ((int)status != expected)
        test_fail(file, line, "%s gave status %d, not %d: %s", call, (int)status, expected,
                  message);
    if (*message == '\0')
        test_fail(file, line, "%s failed with no message", call);
    va_list words;
    va_start(words, expected);
    const char *word = va_arg(words, const char *);
    while (word != NULL && strcasestr(message, word) != NULL)
        word = va_arg(words, const char *);
    va_end(words);
    if (word != NULL)
        test_fail(file, line, "the message of %s lacks \"%s\": %s", call, word, message);
}
