! Laplace's equation on an n by n grid with one edge held at 1, as in jacobi.c.
program jacobi
    use, intrinsic :: iso_fortran_env, only: error_unit, real64
    use ferry
    implicit none(type, external)

    ! The kernel is C, and counts from 0: its u[j*n + i] is u(i + 1, j + 1).
    character(len=*), parameter :: source = &
        'FERRY_KERNEL(sweep, index(j, i), in(double, u), inout(double, v), value(int64_t, n),' // &
        '             reduce_max(double, change)) {' // &
        '    const int64_t at = j * n + i;' // &
        '    const double mean = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);' // &
        '    v[at] = mean;' // &
        '    *change = ferry_max(*change, fabs(mean - u[at]));' // &
        '}'
    character(len=*), parameter :: usage = 'usage: jacobi-fortran [n] [sweeps]'

    ! Sweeps 0, 100, ... 900, as the OpenACC tutorials print them. They hold from n = 256 up.
    real, parameter :: published(0:9) = [0.250000, 0.002397, 0.001204, 0.000804, 0.000603, &
                                         0.000483, 0.000403, 0.000345, 0.000302, 0.000269]

    if (command_argument_count() > 2) then
        write (error_unit, '(a)') usage
        stop 2, quiet = .true.
    end if
    if (solve(argument(1, 'n', 1024, 3, 65536), argument(2, 'sweeps', 1000, 1, huge(1)))) then
        print '(a)', 'result: correct'
    else
        print '(a)', 'result: WRONG'
        stop 1, quiet = .true.
    end if

contains

    logical function solve(n, sweeps) result(correct)
        integer, intent(in) :: n, sweeps
        real(real64), allocatable, target :: grids(:, :, :)
        real(real64), target :: change
        type(ferry_device_info) :: device
        type(ferry_program) :: kernels
        type(ferry_kernel) :: sweep
        integer :: number

        call ferry_device_describe(device)
        print '(5a)', 'device: ', device%name, ' (', device%model, ')'
        call ferry_program_create(source, kernels)
        call ferry_program_kernel(kernels, 'sweep', sweep)

        allocate (grids(n, n, 0:1), source=0.0_real64)
        grids(:, 1, :) = 1
        correct = .true.
        call ferry_map(FERRY_SYNC, grids, FERRY_TO)
        do number = 0, sweeps - 1
            call ferry_launch(FERRY_SYNC, sweep, ferry_range2(1, n - 1, 1, n - 1), &
                              grids(:, :, mod(number, 2)), grids(:, :, mod(number + 1, 2)), n, &
                              ferry_array(change))
            if (mod(number, 100) /= 0) cycle
            print '(i5, ", ", f8.6)', number, change
            if (n >= 256 .and. number < 1000) &
                correct = correct .and. abs(change - published(number / 100)) <= 0.5e-6
        end do
        call ferry_unmap(FERRY_SYNC, grids, FERRY_FROM)
        call ferry_program_release(kernels)

        ! The last sweep again, on the host.
        associate (u => grids(:, :, mod(sweeps - 1, 2)), v => grids(:, :, mod(sweeps, 2)))
            correct = correct .and. v(2, 2) >= 0.25 .and. &
                      all(abs(0.25 * (u(:n - 2, 2:n - 1) + u(3:, 2:n - 1) + u(2:n - 1, :n - 2) + &
                                      u(2:n - 1, 3:)) - v(2:n - 1, 2:n - 1)) < 1e-15_real64)
        end associate
    end function

    integer function argument(place, name, usual, least, most) result(number)
        integer, intent(in) :: place, usual, least, most
        character(len=*), intent(in) :: name
        character(len=64) :: text
        integer :: failure

        number = usual
        if (place > command_argument_count()) return
        call get_command_argument(place, text)
        if (text == '--help' .or. text == '-h') then
            print '(a)', usage
            stop
        end if
        failure = verify(trim(text), '0123456789')
        if (failure == 0) read (text, *, iostat=failure) number
        if (failure == 0 .and. number >= least .and. number <= most) return
        write (error_unit, '(2a, i0, a, i0, 3a)') name, ' must be a whole number from ', least, &
            ' to ', most, ', not "', trim(text), '"'
        stop 2, quiet = .true.
    end function
end program
