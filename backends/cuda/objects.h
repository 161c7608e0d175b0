/* The CUDA backend's objects, and what its files give each other.
 *
 * Memory is its address. With unified addressing, pinned memory has the same one on both sides.
 *
 * Calls that name a stream, an event or a context-free kernel take the context from that handle, so
 * launches, fences and waits leave the thread's context alone. All others make the primary context
 * current, since a green one may be current in only one thread. Every call that does more than
 * enqueue goes between cuda_enter and cuda_leave, with NULL if it needs no context.
 */
#ifndef FERRY_BACKENDS_CUDA_OBJECTS_H
#define FERRY_BACKENDS_CUDA_OBJECTS_H

#include <pthread.h>

#include "backends/backend.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/plan.h"

/* What a device loop's test reads and keeps. builtin.c's PTX knows the offsets. */
struct cuda_loop_state {
    cu_pointer value;
    cu_pointer result;
    double threshold;
    int64_t limit;
    int64_t turns;
    uint32_t type;
    uint32_t condition;
};

/* The memory that one stream or graph lends to its kernels. It is pooled and never freed, since a
 * free would wait for the whole device. */
struct cuda_workspace {
    struct cuda_workspace *next;
    struct ferry_scratch_ *scratch; /* on the device */
    cu_pointer loop_state;
    unsigned *signal;  /* pinned */
    unsigned *is_done; /* pinned too. It is 0 while a signalling chain has yet to end. */
    unsigned ticket;   /* the last that a kernel was given; written by commands */
    bool is_cleared;   /* a command has zeroed `arrivals` */
};

/* What a stream's last command was, timers aside. */
enum cuda_ending {
    ENDING_OTHER,
    ENDING_SIGNAL, /* it writes the workspace's ticket */
    ENDING_CHAIN,  /* a signalling chain, which sets the workspace's `is_done` */
    ENDING_BRIEF,  /* a small copy or a region, behind which the stream can write the ticket */
};

/* One block of ferry_copy_pieces copies one of these. builtin.c's PTX knows the layout. */
struct cuda_copied_piece {
    cu_pointer to;
    cu_pointer from;
    uint64_t bytes;
};

enum { CUDA_COPIED_PIECES = 32 };

/* How ferry_copy_box tells the host that it has ended. builtin.c's PTX knows the layout. */
struct cuda_box_end {
    unsigned *signal; /* NULL if it does not */
    unsigned *arrivals;
    unsigned ticket;
};

struct cuda_anchor;
struct cuda_chains;
struct cuda_burst;

/* What a GPU's partitions share. Constant once it is open, but for what the locks guard. */
struct cuda_gpu {
    int handle;
    int ordinal;
    int architecture; /* 90 for compute capability 9.0 */
    ferry_device_info info;
    char model[128];
    cu_context context; /* the primary one */
    cu_kernel fill;
    cu_kernel copy_pieces;
    cu_kernel signal;
    cu_kernel copy_box;
    cu_kernel loop_begin;
    cu_kernel loop_test; /* NULL without while nodes */

    _Atomic(const struct cuda_stream *) last_awaited; /* of a region; only compared */

    pthread_mutex_t green_lock; /* a green context's handle is for one thread at a time */

    pthread_mutex_t workspace_lock;
    struct cuda_workspace *spare_workspaces;

    pthread_mutex_t clock_lock; /* guards the rest */
    cu_stream clock_stream;
    struct cuda_anchor *anchor; /* the newest */
    struct cuda_anchor *spare_anchors;
    int64_t next_anchor_time;
};

struct cuda_device {
    struct cuda_gpu *gpu;
    cu_green_context green; /* NULL for a whole GPU */
    cu_context context;     /* where its graph nodes run */
};

/* Commands write it, and the core makes them one at a time. */
struct cuda_stream {
    const struct cuda_device *device;
    cu_stream handle;
    struct cuda_workspace *workspace;
    cu_context needed_context; /* set for a wrapped stream, which may be the legacy handle */
    enum cuda_ending ending;
    bool has_printed;   /* only the driver's own wait writes a kernel's output */
    cu_graph recording; /* if set, commands become its nodes, and there is no handle */
    cu_node last_node;
    unsigned waits_until_brisk; /* each that is brief counts it down */
    unsigned regions_until_alone;
    struct cuda_chains *chains_with_write;  /* made for the first region that takes one */
    struct cuda_chains *chains_with_kernel; /* likewise */
    struct cuda_burst *burst;               /* made for the first */
    bool is_gathering;                      /* commands go into the burst */
};

struct cuda_kernel {
    struct cuda_kernel *next;
    cu_kernel entries[FERRY_ENTRIES_]; /* a stand-in is the general one */
    unsigned threads;
    unsigned shared_bytes;
    unsigned reductions;      /* the partials that each block may leave */
    unsigned multiprocessors; /* of the whole GPU, so that a partition reduces to the same bits */
    unsigned resident_blocks;
    bool is_stand_in;
};

static inline struct cuda_device *cuda_device_of(backend_device *device)
{
    return (struct cuda_device *)device;
}

static inline struct cuda_gpu *cuda_gpu_of(backend_device *device)
{
    return cuda_device_of(device)->gpu;
}

static inline struct cuda_stream *cuda_stream_of(backend_stream *stream)
{
    return (struct cuda_stream *)stream;
}

static inline cu_pointer cuda_locate(struct backend_place place)
{
    return cuda_pointer(place.memory) + place.offset;
}

/* device.c */
ferry_status cuda_discover(const struct backend_description **devices, int *count);
ferry_status cuda_open(backend_device *device);

/* partition.c */
ferry_status cuda_split(backend_device *device, int count, struct backend_description *parts);

/* memory.c */
ferry_status cuda_allocate(backend_device *device, size_t bytes, backend_memory **memory);
void cuda_free(backend_device *device, backend_memory *memory, size_t bytes);
ferry_status cuda_pin(backend_device *device, size_t bytes, struct backend_pinned *pinned);
void cuda_unpin(backend_device *device, const struct backend_pinned *pinned, size_t bytes);
ferry_status cuda_wrap(backend_device *device, void *foreign, size_t bytes,
                       backend_memory **memory);
ferry_address cuda_address(struct backend_place place);
ferry_status cuda_workspace_take(struct cuda_gpu *gpu, struct cuda_workspace **workspace);
void cuda_workspace_return(struct cuda_gpu *gpu, struct cuda_workspace *workspace);

/* stream.c */
ferry_status cuda_stream_create(backend_device *device, void *foreign, backend_stream **stream);
void cuda_stream_destroy(backend_stream *stream);
ferry_status cuda_stream_check(backend_stream *stream);
ferry_status cuda_stream_wait(backend_stream *stream);
ferry_status cuda_stream_after(backend_stream *stream, backend_fence *fence);
ferry_status cuda_fence_create(backend_stream *stream, backend_fence **fence);
void cuda_fence_destroy(backend_fence *fence);
ferry_status cuda_fence_query(backend_fence *fence, bool *complete);
ferry_status cuda_fence_wait(backend_fence *fence);
ferry_status cuda_fence_record(backend_stream *stream, backend_fence *fence);
ferry_status cuda_event_create(const struct cuda_gpu *gpu, unsigned flags, cu_event *event);
void cuda_event_destroy(cu_event event);
ferry_status cuda_event_record(const struct cuda_stream *stream, cu_event event);

/* command.c */
/* Runs or records a kernel, or adds it to a burst. The node needs no context. It has `count`
 * arguments, whose sizes are in `bytes`; if that is NULL, each is a word. */
ferry_status cuda_enqueue(struct cuda_stream *stream, cu_kernel_node *node, size_t count,
                          const unsigned *bytes);
ferry_status cuda_upload(backend_stream *stream, struct backend_place to, const void *from,
                         size_t bytes);
ferry_status cuda_download(backend_stream *stream, void *to, struct backend_place from,
                           size_t bytes);
ferry_status cuda_copy(backend_stream *stream, struct backend_place to, struct backend_place from,
                       size_t bytes);
ferry_status cuda_fill(backend_stream *stream, struct backend_place to, size_t bytes,
                       const void *pattern, size_t pattern_bytes);
ferry_status cuda_copy_box(backend_stream *stream, void *to, const void *from,
                           const struct box *box);
ferry_status cuda_native(backend_stream *stream, void (*function)(void *context, void *stream),
                         void *context);
/* Readies a workspace for kernels that follow in the stream. */
ferry_status cuda_workspace_clear(struct cuda_stream *stream, struct cuda_workspace *workspace);

/* burst.c */
ferry_status cuda_burst(backend_stream *stream, ferry_status (*make)(void *context), void *context);

/* launch.c */
void cuda_flush_output(backend_device *device);
struct backend_scratch cuda_launch_scratch(backend_device *device,
                                           const struct backend_launch *launch);
ferry_status cuda_launch(backend_stream *stream, const struct backend_launch *launch);

/* timer.c */
ferry_status cuda_clock_start(struct cuda_gpu *gpu);
ferry_status cuda_timer_create(backend_stream *stream, backend_timer **timer);
void cuda_timer_destroy(backend_timer *timer);
ferry_status cuda_timer_read(backend_timer *timer, int64_t *start, int64_t *end);
ferry_status cuda_timer_start(backend_stream *stream, backend_timer *timer);
ferry_status cuda_timer_stop(backend_stream *stream, backend_timer *timer);

/* builtin.c; the context is current */
ferry_status cuda_builtins_load(struct cuda_gpu *gpu);

/* compile.c */
ferry_status cuda_identify(backend_device *device, char **identity);
ferry_status cuda_compile(backend_device *device, const struct backend_source *source,
                          struct backend_binary *binary);
/* The lanes of a team kernel that chooses none. */
unsigned cuda_default_lanes(void);

/* module.c */
ferry_status cuda_module_load(backend_device *device, const struct backend_binary *binary,
                              backend_module **module);
void cuda_module_unload(backend_module *module);
ferry_status cuda_kernel_create(backend_module *module, const struct signature *signature,
                                backend_kernel **kernel);
/* Finds a kernel and loads it now, since a load at its first launch would wait for the device. The
 * context is current. */
cu_result cuda_kernel_load(cu_library library, const char *name, cu_kernel *kernel,
                           cu_function *function);

/* image.c */
ferry_status cuda_image_load(backend_device *device, const void *bytes, size_t size,
                             backend_image **image);
void cuda_image_unload(backend_image *image);
ferry_status cuda_image_variable(backend_image *image, const char *name, size_t bytes,
                                 backend_memory **memory);
ferry_status cuda_image_function(backend_image *image, const char *name,
                                 struct ferry_function *function);
ferry_status cuda_link_identify(backend_device *device, char **identity);
ferry_status cuda_link(backend_device *device, const char *const *modules, size_t count,
                       struct backend_binary *binary);

/* region.c */
ferry_status cuda_launch_region(backend_stream *stream, const struct ferry_region *region);

/* graph.c */
ferry_status cuda_graph_begin(backend_device *device, bool is_loop, backend_graph **graph,
                              backend_stream **recorder);
ferry_status cuda_graph_end(backend_graph *graph);
ferry_status cuda_graph_launch(backend_stream *stream, backend_graph *graph,
                               const struct backend_loop *loop);
void cuda_graph_destroy(backend_graph *graph);

#endif
