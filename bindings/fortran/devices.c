/* The Fortran module's procedures for devices, queues, events, graphs and profiles. */
#include "bindings/fortran/outcome.h"

#include <stdlib.h>

PROCEDURE void ferry_fortran_device_list(ferry_device **devices, int capacity, int *count,
                                         int *stat)
{
    finish(ferry_device_list(devices, capacity, count), stat);
}

PROCEDURE void ferry_fortran_device_find(const CFI_cdesc_t *name, ferry_device **device, int *stat)
{
    char *text = NULL;
    if (take_string("ferry_device_find", name, &text, stat))
        finish(ferry_device_find(text, device), stat);
    free(text);
}

PROCEDURE void ferry_fortran_device_describe(const ferry_device_info **info,
                                             ferry_device *const *device, int *stat)
{
    finish(ferry_device_describe(device_or_current(device), info), stat);
}

PROCEDURE void ferry_fortran_device_set_default(ferry_device *const *device, int *stat)
{
    finish(ferry_device_set_default(*device), stat);
}

PROCEDURE void ferry_fortran_device_use(ferry_device *const *device, int *stat)
{
    finish(ferry_device_use(device_or_current(device)), stat);
}

PROCEDURE void ferry_fortran_device_current(ferry_device **device, int *stat)
{
    finish(ferry_device_current(device), stat);
}

PROCEDURE void ferry_fortran_device_split(ferry_device **parts, int count,
                                          ferry_device *const *device, int *stat)
{
    finish(ferry_device_split(device_or_current(device), count, parts), stat);
}

PROCEDURE void ferry_fortran_device_wait(ferry_device *const *device, int *stat)
{
    finish(ferry_device_wait(device_or_current(device)), stat);
}

PROCEDURE void ferry_fortran_device_release(ferry_device **part)
{
    ferry_device_release(*part);
    *part = NULL;
}

PROCEDURE void ferry_fortran_device_set_budget(const CFI_cdesc_t *bytes,
                                               ferry_device *const *device, int *stat)
{
    size_t size = 0;
    if (take_size("ferry_device_set_budget", bytes, &size, stat))
        finish(ferry_device_set_budget(device_or_current(device), size), stat);
}

PROCEDURE void ferry_fortran_device_trim(ferry_device *const *device, int *stat)
{
    finish(ferry_device_trim(device_or_current(device)), stat);
}

PROCEDURE void ferry_fortran_queue_create(ferry_queue **queue, ferry_device *const *device,
                                          int *stat)
{
    finish(ferry_queue_create(device_or_current(device), queue), stat);
}

PROCEDURE void ferry_fortran_queue_wait(ferry_queue *const *queue, int *stat)
{
    finish(ferry_queue_wait(*queue), stat);
}

PROCEDURE void ferry_fortran_queue_after(ferry_queue *const *queue, const ferry_event *event,
                                         int *stat)
{
    finish(ferry_queue_after(*queue, *event), stat);
}

PROCEDURE void ferry_fortran_queue_release(ferry_queue **queue)
{
    ferry_queue_release(*queue);
    *queue = NULL;
}

PROCEDURE void ferry_fortran_event_record(ferry_queue *const *queue, ferry_event *event, int *stat)
{
    finish(ferry_event_record(*queue, event), stat);
}

PROCEDURE void ferry_fortran_event_wait(const ferry_event *event, int *stat)
{
    finish(ferry_event_wait(*event), stat);
}

PROCEDURE void ferry_fortran_event_query(const ferry_event *event, bool *complete, int *stat)
{
    finish(ferry_event_query(*event, complete), stat);
}

PROCEDURE void ferry_fortran_timestamp(ferry_queue *const *queue, double *seconds, int *stat)
{
    finish(ferry_timestamp(*queue, seconds), stat);
}

PROCEDURE void ferry_fortran_graph_begin(ferry_queue *const *queue, int *stat)
{
    finish(ferry_graph_begin(*queue), stat);
}

PROCEDURE void ferry_fortran_graph_end(ferry_queue *const *queue, ferry_graph **graph, int *stat)
{
    finish(ferry_graph_end(*queue, graph), stat);
}

PROCEDURE void ferry_fortran_graph_launch(ferry_queue *const *queue, ferry_graph *const *graph,
                                          int *stat)
{
    finish(ferry_graph_launch(*queue, *graph), stat);
}

PROCEDURE void ferry_fortran_graph_loop(ferry_queue *const *queue, ferry_graph *const *graph,
                                        const CFI_cdesc_t *value, const CFI_cdesc_t *limit,
                                        const double *above, ferry_loop_result *result, int *stat)
{
    ferry_loop loop = {.condition = above != NULL ? FERRY_WHILE_ABOVE : FERRY_WHILE_NONZERO,
                       .threshold = above != NULL ? *above : 0};
    if (!descriptor_integer(limit, &loop.limit))
        refuse(FERRY_ERROR_ARGUMENT, stat, "ferry_graph_loop: %s", fault_text(FAULT_NOT_INTEGER));
    else if (take_span("ferry_graph_loop", value, &loop.value, stat))
        finish(ferry_graph_loop(*queue, *graph, loop, result), stat);
}

PROCEDURE void ferry_fortran_graph_release(ferry_graph **graph)
{
    ferry_graph_release(*graph);
    *graph = NULL;
}

PROCEDURE void ferry_fortran_counter_read(int counter, uint64_t *value, ferry_device *const *device,
                                          int *stat)
{
    finish(ferry_counter_read(device_or_current(device), (ferry_counter)counter, value), stat);
}

PROCEDURE void ferry_fortran_profile_begin(const CFI_cdesc_t *name)
{
    char *text = descriptor_string(name);
    ferry_profile_begin(text != NULL ? text : "");
    free(text);
}
