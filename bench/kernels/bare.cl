/* The kernels of the plain OpenCL side. */

kernel void count(global uint *x, uint amount)
{
    x[get_global_id(0)] += amount;
}

kernel void region(global const uint *x, global uint *y, uint amount)
{
    y[get_global_id(0)] = x[get_global_id(0)] + amount;
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* For a GPU: a work-item takes `rows` cells of a column, and a group stores one maximum. */
kernel void sweep_tiles(global const double *restrict u, global double *restrict v, int n, int rows,
                        global double *changes, local double *of_item)
{
    const int i = get_global_id(0), item = get_local_id(0);
    const int first = 1 + get_global_id(1) * rows, end = min(first + rows, n - 1);
    double most = 0;
    if (i >= 1 && i < n - 1) {
        for (int at = first * n + i; at < end * n; at += n) {
            const double mean = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
            v[at] = mean;
            most = fmax(most, fabs(mean - u[at]));
        }
    }
    of_item[item] = most;
    for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < gap)
            of_item[item] = fmax(of_item[item], of_item[item + gap]);
    }
    if (item == 0)
        changes[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = of_item[0];
}

/* For a CPU, where barriers are slow: a work-item takes whole rows, eight cells at a time. */
kernel void sweep_rows(global const double *restrict u, global double *restrict v, int n, int rows,
                       global double *changes)
{
    const int first = 1 + get_global_id(1) * rows, end = min(first + rows, n - 1);
    double8 most = 0;
    for (int j = first; j < end; j++) {
        for (int i = 1; i < n - 1; i += 8) {
            /* The last step of a row goes over some cells again. */
            const int at = j * n + min(i, n - 9);
            const double8 mean = 0.25 * (vload8(0, u + at - 1) + vload8(0, u + at + 1) +
                                         vload8(0, u + at - n) + vload8(0, u + at + n));
            vstore8(mean, 0, v + at);
            most = max(most, fabs(mean - vload8(0, u + at)));
        }
    }
    const double4 four = max(most.lo, most.hi);
    changes[get_global_id(1)] = max(max(four.x, four.y), max(four.z, four.w));
}
#endif
