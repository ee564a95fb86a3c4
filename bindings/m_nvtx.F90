! NVTX ranges for Fortran 2008. Every procedure is thread-safe and allocates nothing.
! Compiled without -DX3D2_NVTX, or with it 0, they do nothing and need no other file.
#ifdef NVTX_DISABLE
#undef X3D2_NVTX
#endif
#ifndef X3D2_NVTX
#define X3D2_NVTX 0
#endif

module m_nvtx
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_size_t
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  implicit none
  private

  public :: nvtx_push, nvtx_pop, nvtx_enabled, nvtx_set_enabled, nvtx_mark, nvtx_counter

  ! A word such as ON is 0 to the preprocessor. The compiler stops here instead.
  integer, parameter :: switch_must_be_0_or_1(0:1) = [0, 1]
  logical, parameter :: compiled_in = switch_must_be_0_or_1(X3D2_NVTX) == 1

  ! These agree with the constants and the type of the same names in c_api.cpp.
  integer(c_int), parameter :: operation_push = 0, operation_mark = 1, operation_counter = 2
  integer(c_int), parameter :: no_number = 0, integer_number = 1, real_number = 2, not_a_number = 3

  type, bind(c) :: fortran_attributes
    integer(c_int64_t) :: color = -1
    integer(c_int64_t) :: category = 0
    integer(c_int64_t) :: integer_value = 0
    real(c_double) :: real_value = 0
    integer(c_int) :: number_type = no_number
  end type fortran_attributes

  interface
    subroutine c_annotate(operation, name, name_size, domain, domain_size, attributes) &
      bind(c, name="x3d2_nvtx_fortran_annotate")
      import :: c_char, c_int, c_size_t, fortran_attributes
      integer(c_int), value :: operation
      character(kind=c_char), intent(in) :: name(*), domain(*)
      integer(c_size_t), value :: name_size, domain_size
      type(fortran_attributes), intent(in) :: attributes
    end subroutine c_annotate

    subroutine c_pop(domain, domain_size) bind(c, name="x3d2_nvtx_fortran_pop")
      import :: c_char, c_size_t
      character(kind=c_char), intent(in) :: domain(*)
      integer(c_size_t), value :: domain_size
    end subroutine c_pop

    integer(c_int) function c_enabled() bind(c, name="x3d2_nvtx_enabled")
      import :: c_int
    end function c_enabled

    subroutine c_set_enabled(on) bind(c, name="x3d2_nvtx_set_enabled")
      import :: c_int
      integer(c_int), value :: on
    end subroutine c_set_enabled
  end interface

contains

  ! "recursive" keeps locals on the stack, which OpenMP callers need whatever flags built this file.

  !> Opens a range. `color` is 0xRRGGBB; `payload` is an integer or a real.
  recursive subroutine nvtx_push(range_name, domain, color, category, payload)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: payload

    call annotate(operation_push, range_name, domain, color, category, payload)
  end subroutine nvtx_push

  !> Closes the latest nvtx_push of this thread and domain.
  recursive subroutine nvtx_pop(domain)
    character(len=*), intent(in), optional :: domain

    if (.not. compiled_in) return
    if (present(domain)) then
#if X3D2_NVTX
      call c_pop(domain, len(domain, c_size_t))
    else
      call c_pop(" ", 0_c_size_t)
#endif
    end if
  end subroutine nvtx_pop

  recursive subroutine nvtx_mark(name, domain, color, category, payload)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: payload

    call annotate(operation_mark, name, domain, color, category, payload)
  end subroutine nvtx_mark

  !> `value` is an integer or a real.
  recursive subroutine nvtx_counter(name, value, domain)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: value
    character(len=*), intent(in), optional :: domain

    call annotate(operation_counter, name, domain, number=value)
  end subroutine nvtx_counter

  !> Compiled in and not switched off. Says nothing of a tool.
  recursive logical function nvtx_enabled()
    nvtx_enabled = .false.
#if X3D2_NVTX
    nvtx_enabled = c_enabled() /= 0
#endif
  end function nvtx_enabled

  !> Overrides the environment for the whole process. Open ranges still close.
  recursive subroutine nvtx_set_enabled(on)
    logical, intent(in) :: on
    integer(c_int) :: flag

    flag = merge(1_c_int, 0_c_int, on)
#if X3D2_NVTX
    call c_set_enabled(flag)
#endif
  end subroutine nvtx_set_enabled

  recursive subroutine annotate(operation, name, domain, color, category, number)
    integer(c_int), intent(in) :: operation
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: number
    type(fortran_attributes) :: attributes

    if (.not. compiled_in) return
    if (present(color)) attributes%color = iand(int(color, c_int64_t), 4294967295_c_int64_t)
    if (present(category)) attributes%category = category
    if (present(number)) call store_number(number, attributes)
#if X3D2_NVTX
    if (present(domain)) then
      call c_annotate(operation, name, len(name, c_size_t), domain, len(domain, c_size_t), &
                      attributes)
    else
      call c_annotate(operation, name, len(name, c_size_t), " ", 0_c_size_t, attributes)
    end if
#else
    if (present(domain) .or. operation == len(name)) return  ! only so that none is unused
#endif
  end subroutine annotate

  recursive subroutine store_number(number, attributes)
    class(*), intent(in) :: number
    type(fortran_attributes), intent(inout) :: attributes

    attributes%number_type = integer_number
    select type (number)
    type is (integer(int8))
      attributes%integer_value = number
    type is (integer(int16))
      attributes%integer_value = number
    type is (integer(int32))
      attributes%integer_value = number
    type is (integer(int64))
      attributes%integer_value = number
    type is (real(real32))
      attributes%number_type = real_number
      attributes%real_value = number
    class default
      attributes%number_type = not_a_number
    end select
    ! Apart, since an option such as -freal-4-real-8 makes the two real kinds one.
    select type (number)
    type is (real(real64))
      attributes%number_type = real_number
      attributes%real_value = number
    end select
    if (attributes%number_type == integer_number) then
      attributes%real_value = real(attributes%integer_value, c_double)
    end if
  end subroutine store_number

end module m_nvtx
