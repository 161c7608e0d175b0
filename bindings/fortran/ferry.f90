! Ferry for Fortran 2018. This file adds the procedures that need Fortran's own strings and arrays.
module ferry
    use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer, c_null_ptr
    use ferry_types
    use ferry_interfaces
    implicit none(type, external)
    private :: c_associated, c_f_pointer, c_null_ptr, c_bool, c_char, c_double, c_funptr, c_int, &
               c_int64_t, c_ptr, c_size_t, c_error_message, c_version, c_device_list, &
               c_device_describe, c_device_split, c_event_query, c_strlen, c_device_info, string_at

    type, bind(C) :: c_device_info
        type(c_ptr) :: name, backend, model
        type(ferry_device) :: parent
        type(c_ptr) :: cpus
        integer(c_size_t) :: memory_bytes, largest_buffer_bytes, shared_bytes
        integer(c_int) :: cpu_count, cores, max_lanes
        logical(c_bool) :: is_gpu, has_double, has_in_place
    end type

contains

    ! A subroutine, since gfortran keeps the length of a function's string result in static storage
    ! at the call, which threads would share.
    subroutine string_at(address, text)
        type(c_ptr), intent(in) :: address
        character(len=:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: characters(:)

        call c_f_pointer(address, characters, [c_strlen(address)])
        allocate (character(len=size(characters)) :: text)
        text = transfer(characters, text)
    end subroutine

    function ferry_error_message() result(text)
        character(len=:), allocatable :: text

        call string_at(c_error_message(), text)
    end function

    function ferry_version() result(text)
        character(len=:), allocatable :: text

        call string_at(c_version(), text)
    end function

    subroutine ferry_device_list(devices, stat)
        type(ferry_device), allocatable, intent(inout) :: devices(:)
        integer(c_int), intent(out), optional :: stat
        type(ferry_device), allocatable :: found(:)
        type(ferry_device) :: first(1)
        integer(c_int) :: count

        count = -1
        call c_device_list(first, 1, count, stat)
        if (count < 0) return
        allocate (found(count))
        count = -1
        call c_device_list(found, size(found), count, stat)
        if (count >= 0) call move_alloc(found, devices)
    end subroutine

    subroutine ferry_device_describe(info, device, stat)
        type(ferry_device_info), intent(inout) :: info
        type(ferry_device), intent(in), optional :: device
        integer(c_int), intent(out), optional :: stat
        type(c_ptr) :: address
        type(c_device_info), pointer :: facts
        integer(c_int), pointer :: cpus(:)

        address = c_null_ptr
        call c_device_describe(address, device, stat)
        if (.not. c_associated(address)) return
        call c_f_pointer(address, facts)
        call string_at(facts%name, info%name)
        call string_at(facts%backend, info%backend)
        call string_at(facts%model, info%model)
        info%parent = facts%parent
        info%cpus = [integer ::]
        if (facts%cpu_count > 0) then
            call c_f_pointer(facts%cpus, cpus, [facts%cpu_count])
            info%cpus = cpus
        end if
        info%memory_bytes = facts%memory_bytes
        info%largest_buffer_bytes = facts%largest_buffer_bytes
        info%shared_bytes = facts%shared_bytes
        info%cores = facts%cores
        info%max_lanes = facts%max_lanes
        info%is_gpu = facts%is_gpu
        info%has_double = facts%has_double
        info%has_in_place = facts%has_in_place
    end subroutine

    subroutine ferry_device_split(parts, device, stat)
        type(ferry_device), intent(inout) :: parts(:)
        type(ferry_device), intent(in), optional :: device
        integer(c_int), intent(out), optional :: stat

        call c_device_split(parts, size(parts), device, stat)
    end subroutine

    subroutine ferry_event_query(event, complete, stat)
        type(ferry_event), intent(in) :: event
        logical, intent(inout) :: complete
        integer(c_int), intent(out), optional :: stat
        logical(c_bool) :: answer

        answer = .false.
        call c_event_query(event, answer, stat)
        if (present(stat)) then
            if (stat /= FERRY_OK) return
        end if
        complete = answer
    end subroutine
end module
