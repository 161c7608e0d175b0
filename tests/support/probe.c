/* Prints why FERRY_BACKEND has no device, or nothing if it has one. Shell tests skip on it. */
#include <ferry.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    ferry_device *device;
    const ferry_status status = ferry_device_current(&device);
    if (status != FERRY_ERROR_UNAVAILABLE && status != FERRY_ERROR_NOT_FOUND) {
        FERRY_OR_EXIT(status);
        return 0;
    }
    const char *reason = ferry_error_message();
    printf("no device: %.*s\n", (int)strcspn(reason, "\n"), reason);
    return 0;
}
