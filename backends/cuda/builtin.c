/* The backend's own kernels. They are PTX, so that they need no NVRTC and suit any GPU, and they
 * are loaded when the GPU is opened, since loading later would wait for running kernels. */
#include "backends/cuda/objects.h"

enum { FIRST_DRIVER_WITH_LOOPS = 12040 };

#define PTX_HEAD ".version 6.0\n.target sm_50\n.address_size 64\n"

/* clang-format off */

#define COPY_LOOP(label, type) \
    label ":\n" \
    "    setp.ge.u64 p, at, bytes;\n" \
    "    @p ret;\n" \
    "    add.u64 address, from, at;\n" \
    "    ld.volatile.global." type " word, [address];\n" \
    "    add.u64 address, to, at;\n" \
    "    st.global." type " [address], word;\n" \
    "    add.u64 at, at, stride;\n" \
    "    bra " label ";\n"

/* Writes `cell` over the aligned 16-byte cells of [first, end), and bytes of it at ragged ends. */
static const char plain_text[] = PTX_HEAD
    ".visible .entry ferry_fill(.param .u64 first_in, .param .u64 end_in,\n"
    "                           .param .align 8 .b8 cell_in[16])\n"
    "{\n"
    "    .reg .b64 first, end, low, high, cell, next, stride, half;\n"
    "    .reg .b32 block, blocks, thread, threads, shift;\n"
    "    .reg .pred p;\n"
    "    ld.param.u64 first, [first_in];\n"
    "    ld.param.u64 end, [end_in];\n"
    "    ld.param.u64 low, [cell_in];\n"
    "    ld.param.u64 high, [cell_in+8];\n"
    "    mov.u32 block, %ctaid.x;\n"
    "    mov.u32 blocks, %nctaid.x;\n"
    "    mov.u32 thread, %tid.x;\n"
    "    mov.u32 threads, %ntid.x;\n"
    "    shl.b32 threads, threads, 4;\n"
    "    and.b64 cell, first, -16;\n"
    "    mad.wide.u32 cell, block, threads, cell;\n"
    "    mad.wide.u32 cell, thread, 16, cell;\n"
    "    mul.wide.u32 stride, blocks, threads;\n"
    "CELL:\n"
    "    setp.ge.u64 p, cell, end;\n"
    "    @p ret;\n"
    "    add.u64 next, cell, 16;\n"
    "    setp.lt.u64 p, cell, first;\n"
    "    setp.gt.or.u64 p, next, end, p;\n"
    "    @p bra RAGGED;\n"
    "    st.global.v2.u64 [cell], {low, high};\n"
    "    add.u64 cell, cell, stride;\n"
    "    bra CELL;\n"
    "RAGGED:\n"
    "    mov.u32 shift, 0;\n"
    "BYTE:\n"
    "    setp.lt.u32 p, shift, 64;\n"
    "    selp.b64 half, low, high, p;\n"
    "    and.b32 thread, shift, 63;\n"
    "    shr.u64 half, half, thread;\n"
    "    setp.ge.u64 p, cell, first;\n"
    "    setp.lt.and.u64 p, cell, end, p;\n"
    "    @p st.global.u8 [cell], half;\n"
    "    add.u64 cell, cell, 1;\n"
    "    add.u32 shift, shift, 8;\n"
    "    setp.lt.u32 p, shift, 128;\n"
    "    @p bra BYTE;\n"
    "    sub.u64 cell, cell, 16;\n"
    "    add.u64 cell, cell, stride;\n"
    "    bra CELL;\n"
    "}\n"
    /* Each block copies one piece, in words if it is aligned. The loads are volatile, since the host
     * fills the slots of one line of staging between kernels. */
    ".visible .entry ferry_copy_pieces(.param .align 8 .b8 pieces[768])\n"
    "{\n"
    "    .reg .b64 piece, to, from, bytes, at, stride, address, word;\n"
    "    .reg .b32 block, thread, threads;\n"
    "    .reg .pred p;\n"
    "    mov.u32 block, %ctaid.x;\n"
    "    mov.u32 thread, %tid.x;\n"
    "    mov.u32 threads, %ntid.x;\n"
    "    mov.u64 piece, pieces;\n"
    "    mad.wide.u32 piece, block, 24, piece;\n"
    "    ld.param.u64 to, [piece];\n"
    "    ld.param.u64 from, [piece+8];\n"
    "    ld.param.u64 bytes, [piece+16];\n"
    "    cvt.u64.u32 at, thread;\n"
    "    cvt.u64.u32 stride, threads;\n"
    "    or.b64 word, to, from;\n"
    "    or.b64 word, word, bytes;\n"
    "    and.b64 word, word, 7;\n"
    "    setp.ne.u64 p, word, 0;\n"
    "    @p bra BYTES;\n"
    "    shl.b64 at, at, 3;\n"
    "    shl.b64 stride, stride, 3;\n"
    COPY_LOOP("WORDS", "u64")
    COPY_LOOP("BYTES", "u8")
    "}\n"
    /* The fence covers the writes of the kernels before this one too. */
    ".visible .entry ferry_signal(.param .u64 word_in)\n"
    "{\n"
    "    .reg .b64 word;\n"
    "    ld.param.u64 word, [word_in];\n"
    "    membar.sys;\n"
    "    st.volatile.global.u32 [word], 1;\n"
    "}\n";

#define MOVE_IF(bytes, type, registers) \
    "    setp.eq.u32 p, unit, " #bytes ";\n" \
    "    @p ld.global." type " " registers ", [source];\n" \
    "    @p st.global." type " [target], " registers ";\n"

/* Each thread copies the units whose numbers are its own and whole grids more. A unit's place on
 * each axis is a digit of its number. The last block to end writes the signal, if there is one. */
static const char box_text[] = PTX_HEAD
    ".visible .entry ferry_copy_box(.param .u64 to_in, .param .u64 from_in,\n"
    "                               .param .align 8 .b8 plan[224], .param .align 8 .b8 end[24])\n"
    "{\n"
    "    .reg .b64 to, from, count, number, grid, target, source, rest, outer, place, extent;\n"
    "    .reg .b64 axis, last, stride, low, high;\n"
    "    .reg .b32 block, blocks, thread, threads, unit, rank;\n"
    "    .reg .pred p;\n"
    "    ld.param.u64 to, [to_in];\n"
    "    ld.param.u64 from, [from_in];\n"
    "    ld.param.u64 count, [plan];\n"
    "    ld.param.u64 place, [plan+8];\n"
    "    add.u64 to, to, place;\n"
    "    ld.param.u64 place, [plan+16];\n"
    "    add.u64 from, from, place;\n"
    "    ld.param.u32 unit, [plan+24];\n"
    "    ld.param.u32 rank, [plan+28];\n"
    "    mov.u32 block, %ctaid.x;\n"
    "    mov.u32 blocks, %nctaid.x;\n"
    "    mov.u32 thread, %tid.x;\n"
    "    mov.u32 threads, %ntid.x;\n"
    "    cvt.u64.u32 number, thread;\n"
    "    mad.wide.u32 number, block, threads, number;\n"
    "    mul.wide.u32 grid, blocks, threads;\n"
    "    mov.u64 last, plan;\n"
    "    mad.wide.u32 last, rank, 24, last;\n"
    "UNIT:\n"
    "    setp.ge.u64 p, number, count;\n"
    "    @p bra END;\n"
    "    mov.u64 target, to;\n"
    "    mov.u64 source, from;\n"
    "    mov.u64 rest, number;\n"
    "    mov.u64 axis, plan;\n"
    "AXIS:\n"
    "    add.u64 axis, axis, 24;\n"
    "    mov.u64 place, rest;\n"
    "    setp.eq.u64 p, axis, last;\n"
    "    @p bra STEP;\n"
    "    ld.param.u64 extent, [axis+8];\n"
    "    div.u64 outer, rest, extent;\n"
    "    mul.lo.u64 extent, extent, outer;\n"
    "    sub.u64 place, rest, extent;\n"
    "    mov.u64 rest, outer;\n"
    "STEP:\n"
    "    ld.param.u64 stride, [axis+16];\n"
    "    mad.lo.u64 target, place, stride, target;\n"
    "    ld.param.u64 stride, [axis+24];\n"
    "    mad.lo.u64 source, place, stride, source;\n"
    "    @!p bra AXIS;\n"
    MOVE_IF(1, "u8", "low") MOVE_IF(2, "u16", "low") MOVE_IF(4, "u32", "low")
    MOVE_IF(8, "u64", "low") MOVE_IF(16, "v2.u64", "{low, high}")
    "    add.u64 number, number, grid;\n"
    "    bra UNIT;\n"
    "END:\n"
    "    ld.param.u64 target, [end];\n"
    "    setp.eq.u64 p, target, 0;\n"
    "    @p ret;\n"
    "    bar.sync 0;\n"
    "    setp.ne.u32 p, thread, 0;\n"
    "    @p ret;\n"
    "    ld.param.u64 source, [end+8];\n"
    "    sub.u32 blocks, blocks, 1;\n"
    "    membar.gl;\n"
    "    atom.global.inc.u32 block, [source], blocks;\n"
    "    setp.ne.u32 p, block, blocks;\n"
    "    @p ret;\n"
    "    ld.param.u32 unit, [end+16];\n"
    "    membar.sys;\n"
    "    st.volatile.global.u32 [target], unit;\n"
    "}\n";

_Static_assert(sizeof(struct box_plan) == 224 && offsetof(struct box_plan, unit) == 24 &&
                   offsetof(struct box_plan, axes) == 32 && sizeof(struct box_axis) == 24 && sizeof(struct cuda_box_end) == 24,
               "the PTX above has these layouts");
_Static_assert(sizeof(struct cuda_copied_piece) == 24 && CUDA_COPIED_PIECES * 24 == 768,
               "the PTX above has this layout");

_Static_assert(sizeof(struct cuda_loop_state) == 48 &&
                   offsetof(struct cuda_loop_state, turns) == 32 &&
                   offsetof(ferry_loop_result, stop) == 16,
               "the PTX below has these layouts");
_Static_assert(FERRY_TYPE_INT8 == 1 && FERRY_TYPE_UINT64 == 8 && FERRY_TYPE_BOOL == 11 &&
                   FERRY_WHILE_ABOVE == 2 && FERRY_STOP_DONE == 1 && FERRY_STOP_LIMIT == 2 &&
                   FERRY_STOP_NAN == 3,
               "the PTX below has these values");

#define LOAD_IF(code, type, register) \
    "    setp.eq.u32 p, type, " #code ";\n" \
    "    @p ld.global." #type " " #register ", [address];\n"

#define COPY_16(offset) \
    "    ld.param.v2.u64 {a, b}, [fresh+" #offset "];\n" \
    "    st.global.v2.u64 [state+" #offset "], {a, b};\n"

/* ferry_loop_begin stores a loop's state. ferry_loop_test ends each turn: it leaves the while
 * node's condition at 1, or clears it and writes the result.
 *
 * A kernel or a plain graph is complete only once its writes have reached the host. A while node is
 * not: with driver 580, its writes to pinned memory land microseconds after an event behind it. So
 * the last turn ends with a system fence, which covers the body's writes as well as the result. */
static const char loop_text[] = PTX_HEAD
    ".extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);\n"
    ".visible .entry ferry_loop_begin(.param .u64 state_in, .param .align 16 .b8 fresh[48])\n"
    "{\n"
    "    .reg .b64 state, a, b;\n"
    "    ld.param.u64 state, [state_in];\n"
    COPY_16(0) COPY_16(16) COPY_16(32)
    "}\n"
    ".visible .entry ferry_loop_test(.param .u64 state_in, .param .u64 handle_in)\n"
    "{\n"
    "    .reg .b64 state, address, result, limit, turns, whole, natural, handle;\n"
    "    .reg .f64 value, threshold;\n"
    "    .reg .f32 single;\n"
    "    .reg .b32 type, condition, stop;\n"
    "    .reg .pred p, above;\n"
    "    ld.param.u64 state, [state_in];\n"
    "    ld.global.v2.u64 {address, result}, [state];\n"
    "    ld.global.f64 threshold, [state+16];\n"
    "    ld.global.u64 limit, [state+24];\n"
    "    ld.global.u64 turns, [state+32];\n"
    "    ld.global.v2.u32 {type, condition}, [state+40];\n"
    "    add.u64 turns, turns, 1;\n"
    "    mov.u64 whole, 0;\n"
    LOAD_IF(1, s8, whole) LOAD_IF(2, u8, whole) LOAD_IF(3, s16, whole) LOAD_IF(4, u16, whole)
    LOAD_IF(5, s32, whole) LOAD_IF(6, u32, whole) LOAD_IF(7, s64, whole) LOAD_IF(11, u8, whole)
    "    cvt.rn.f64.s64 value, whole;\n"
    LOAD_IF(8, u64, natural)
    "    @p cvt.rn.f64.u64 value, natural;\n"
    LOAD_IF(9, f32, single)
    "    @p cvt.f64.f32 value, single;\n"
    LOAD_IF(10, f64, value)
    "    st.global.u64 [state+32], turns;\n"
    "    setp.ge.s64 p, turns, limit;\n"
    "    selp.b32 stop, 2, 0, p;\n"
    "    setp.eq.u32 above, condition, 2;\n"
    "    setp.ne.f64 p, value, 0d0000000000000000;\n"
    "    @above setp.gt.f64 p, value, threshold;\n"
    "    selp.b32 stop, stop, 1, p;\n"
    "    setp.nan.f64 p, value, value;\n"
    "    selp.b32 stop, 3, stop, p;\n"
    "    setp.eq.u32 p, stop, 0;\n"
    "    @p ret;\n"
    "    st.global.u64 [result], turns;\n"
    "    st.global.f64 [result+8], value;\n"
    "    st.global.u32 [result+16], stop;\n"
    "    membar.sys;\n"
    "    ld.param.u64 handle, [handle_in];\n"
    "    {\n"
    "        .param .b64 first;\n"
    "        .param .b32 second;\n"
    "        st.param.b64 [first], handle;\n"
    "        st.param.b32 [second], 0;\n"
    "        call.uni cudaGraphSetConditional, (first, second);\n"
    "    }\n"
    "    ret;\n"
    "}\n";

/* clang-format on */

/* Sets the kernels only if all load. The library then stays for the life of the process. */
static cu_result load(const char *text, size_t count, const char *const *names,
                      cu_kernel *const *kernels)
{
    cu_library library;
    cu_function function;
    cu_result result = cuda.cuLibraryLoadData(&library, text, NULL, NULL, 0, NULL, NULL, 0);
    if (result != CUDA_SUCCESS)
        return result;
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = cuda_kernel_load(library, names[i], kernels[i], &function);
    if (result != CUDA_SUCCESS) {
        for (size_t i = 0; i < count; i++)
            *kernels[i] = NULL;
        cuda.cuLibraryUnload(library);
    }
    return result;
}

ferry_status cuda_builtins_load(struct cuda_gpu *gpu)
{
    if (gpu->fill == NULL)
        TRY(cuda_check(load(plain_text, 3,
                            (const char *[]){"ferry_fill", "ferry_copy_pieces", "ferry_signal"},
                            (cu_kernel *[]){&gpu->fill, &gpu->copy_pieces, &gpu->signal}),
                       "load Ferry's own kernels"));
    if (gpu->copy_box == NULL)
        TRY(cuda_check(
            load(box_text, 1, (const char *[]){"ferry_copy_box"}, (cu_kernel *[]){&gpu->copy_box}),
            "load Ferry's own kernels"));
    /* Without these the core loops on the host, with the same results. */
    if (gpu->loop_test == NULL && cuda.version >= FIRST_DRIVER_WITH_LOOPS &&
        cuda.cuGraphAddNode != NULL && cuda.cuGraphConditionalHandleCreate != NULL)
        load(loop_text, 2, (const char *[]){"ferry_loop_begin", "ferry_loop_test"},
             (cu_kernel *[]){&gpu->loop_begin, &gpu->loop_test});
    return FERRY_OK;
}
