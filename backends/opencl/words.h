/* Gives programs back the everyday words that OpenCL C has taken and C has not. It ends the
 * prelude, whose macros use none of them. compile.c takes the prefix off what users get to see. */
/* clang-format off */

#undef constant
#define constant ferry_own_constant
#undef generic
#define generic ferry_own_generic
#undef global
#define global ferry_own_global
#undef half
#define half ferry_own_half
#undef kernel
#define kernel ferry_own_kernel
#undef local
#define local ferry_own_local
#undef pipe
#define pipe ferry_own_pipe
#undef private
#define private ferry_own_private
#undef read_only
#define read_only ferry_own_read_only
#undef read_write
#define read_write ferry_own_read_write
#undef write_only
#define write_only ferry_own_write_only

#undef all
#define all ferry_own_all
#undef any
#define any ferry_own_any
#undef barrier
#define barrier ferry_own_barrier
#undef clamp
#define clamp ferry_own_clamp
#undef clz
#define clz ferry_own_clz
#undef cross
#define cross ferry_own_cross
#undef degrees
#define degrees ferry_own_degrees
#undef distance
#define distance ferry_own_distance
#undef dot
#define dot ferry_own_dot
#undef fract
#define fract ferry_own_fract
#undef length
#define length ferry_own_length
#undef mad
#define mad ferry_own_mad
#undef max
#define max ferry_own_max
#undef min
#define min ferry_own_min
#undef mix
#define mix ferry_own_mix
#undef normalize
#define normalize ferry_own_normalize
#undef popcount
#define popcount ferry_own_popcount
#undef prefetch
#define prefetch ferry_own_prefetch
#undef radians
#define radians ferry_own_radians
#undef rotate
#define rotate ferry_own_rotate
#undef select
#define select ferry_own_select
#undef shuffle
#define shuffle ferry_own_shuffle
#undef sign
#define sign ferry_own_sign
#undef smoothstep
#define smoothstep ferry_own_smoothstep
#undef step
#define step ferry_own_step
