/* The calling thread's device and queues. */
#ifndef FERRY_CORE_DEFAULTS_H
#define FERRY_CORE_DEFAULTS_H

#include "core/device.h"

/* The queue that a public function was given, or the calling thread's for FERRY_ASYNC and
 * FERRY_SYNC. It begins with process_enter. `caller` is for the message. */
ferry_status queue_resolve(ferry_queue *given, const char *caller, ferry_queue **queue);

/* Whether the calling thread's queue on the device, or on a part of it, is recording. */
bool defaults_is_recording(const ferry_device *device);

/* Sets the calling thread's device, or NULL for the default, and returns what was set before. */
ferry_device *defaults_swap_device(ferry_device *device);

#endif
