! A user's program, which loads its kernel file at run time.
program main
    use ferry
    implicit none(type, external)
    integer, target :: x(2) = [1, 2]
    type(ferry_program) :: kernels
    type(ferry_kernel) :: scale

    call ferry_program_load('scale.fk', kernels)
    call ferry_program_kernel(kernels, 'scale', scale)
    call ferry_launch(FERRY_SYNC, scale, ferry_range1(0, 2), x)
    call ferry_program_release(kernels)
    print '(i0, 1x, i0)', x
end program
