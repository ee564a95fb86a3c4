! SPDX-License-Identifier: BSD-3-Clause
! NVTX ranges for Fortran 2008. Every procedure is thread-safe, and all but nvtx_set_enabled are
! pure. Compiled without -DX3D2_NVTX, or with it 0, they do nothing and need no other file.
!
! Each annotation ends in a call to c_api.cpp that takes no local's address and no more stack than
! its caller gave. At -O2 that is a jump, so the return address is the user's, and gives the line.
#ifdef NVTX_DISABLE
#undef X3D2_NVTX
#endif
#ifndef X3D2_NVTX
#define X3D2_NVTX 0
#endif
#if X3D2_NVTX
#define IF_COMPILED_IN(statement) statement
#else
#define IF_COMPILED_IN(statement) continue
#endif
#define WORDS_OF(r) r%size, r%domain, r%style, r%whole, r%real, r%form
#define SEND(name, r) IF_COMPILED_IN(call c_send(name, WORDS_OF(r)))

module m_nvtx
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int8_t, c_int64_t, c_intptr_t, &
                                         c_size_t
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  implicit none
  private

  public :: nvtx_push, nvtx_pop, nvtx_pop_named, nvtx_range, nvtx_mark, nvtx_counter
  public :: nvtx_name_thread, nvtx_name_category, nvtx_enabled, nvtx_set_enabled

  ! A word such as ON is 0 to the preprocessor. The compiler stops here instead.
  integer, parameter :: switch_must_be_0_or_1(0:1) = [0, 1]
  logical, parameter :: compiled_in = switch_must_be_0_or_1(X3D2_NVTX) == 1

  ! The default kind of a caller that disagrees with this file about -fdefault-integer-8.
  integer, parameter :: other_kind = merge(int32, int64, kind(0) == int64)

  type :: open_range
    integer(c_int64_t) :: token = 0
  contains
    final :: close_range
  end type open_range

  !> A range that ends when its variable does, by any path out of the procedure or block.
  type :: nvtx_range
    private
    ! Not a finalizer of its own, which gfortran would call when idle too, at two allocations each.
    type(open_range), allocatable :: held
  contains
    procedure, non_overridable :: begin => begin_range
    procedure, non_overridable :: end => end_range
    procedure, non_overridable, private :: keep_own_range
    generic :: assignment(=) => keep_own_range
  end type nvtx_range

  ! An idle caller pays for each optional argument, so the commonest calls have few. A specific
  ! procedure with a generic's name keeps the arguments that compiled callers pass.
  interface nvtx_push
    module procedure nvtx_push, push_other_color, push_other_category, push_bytes, push_flops
  end interface nvtx_push

  interface nvtx_pop
    module procedure nvtx_pop
  end interface nvtx_pop

  interface nvtx_mark
    module procedure nvtx_mark, mark_other_color, mark_other_category
  end interface nvtx_mark

  interface nvtx_set_enabled
    module procedure nvtx_set_enabled, set_enabled_other
  end interface nvtx_set_enabled

  ! These agree with c_api.cpp. A request's form is the sum of at most one from each line.
  integer(c_int), parameter :: operation_push = 0, operation_mark = 1, operation_counter = 2, &
                               operation_pop_named = 3, operation_name_thread = 4, &
                               operation_name_category = 5
  integer(c_int), parameter :: integer_number = 16, real_number = 32, not_a_number = 48
  integer(c_int), parameter :: in_bytes = 256, in_flops = 512
  integer(c_int), parameter :: has_color = 4096, has_bad_attribute = 8192

  type :: request
    integer(c_size_t) :: size
    integer(c_intptr_t) :: domain
    integer(c_int64_t) :: style  ! the category above the colour
    integer(c_int64_t) :: whole
    real(c_double) :: real
    integer(c_int) :: form
  contains
    procedure, nopass :: push_awake  ! only so that it is not inlined into nvtx_push's idle path
    procedure, nopass :: pop_awake  ! likewise
    procedure, nopass :: pop_default  ! only so that it is kept
  end type request

  ! The library keeps this gate as it keeps its own, so that an idle call need not leave Fortran.
  integer(c_int8_t), parameter :: asleep = 0, undecided = 2
  type, bind(c) :: module_state
    integer(c_int8_t) :: gate = undecided
    integer(c_int8_t) :: flags(7) = 0_c_int8_t
    integer(c_int64_t) :: words(2) = 0
  end type module_state
  type(module_state), target, save :: this_module

  interface
    pure subroutine c_send(name, size, domain, style, whole, real, form) &
      bind(c, name="x3d2_nvtx_fortran_send")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      integer(c_intptr_t), value :: domain
      integer(c_int64_t), value :: style, whole
      real(c_double), value :: real
      integer(c_int), value :: form
    end subroutine c_send

    pure subroutine c_push(name, size, color) bind(c, name="x3d2_nvtx_fortran_push")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      integer(c_int64_t), value :: color
    end subroutine c_push

    pure subroutine c_begin(name, size, domain, style, whole, real, form, token) &
      bind(c, name="x3d2_nvtx_fortran_begin")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
      integer(c_intptr_t), value :: domain
      integer(c_int64_t), value :: style, whole
      real(c_double), value :: real
      integer(c_int), value :: form
      integer(c_int64_t), intent(inout) :: token
    end subroutine c_begin

    pure subroutine c_end(token) bind(c, name="x3d2_nvtx_fortran_end")
      import
      integer(c_int64_t), value :: token
    end subroutine c_end

    pure subroutine c_pop(domain) bind(c, name="x3d2_nvtx_fortran_pop_in")
      import
      integer(c_intptr_t), value :: domain
    end subroutine c_pop

    pure integer(c_intptr_t) function c_domain(name, size) bind(c, name="x3d2_nvtx_fortran_domain")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
    end function c_domain

    ! It does write to `state`, now and later. `target` tells the compiler not to count on less.
    pure subroutine c_keep_gate(state) bind(c, name="x3d2_nvtx_fortran_keep_gate")
      import
      type(module_state), intent(in), target :: state
    end subroutine c_keep_gate

    pure integer(c_int) function c_enabled() bind(c, name="x3d2_nvtx_enabled")
      import
    end function c_enabled

    subroutine c_set_enabled(on) bind(c, name="x3d2_nvtx_set_enabled")
      import
      integer(c_int), value :: on
    end subroutine c_set_enabled
  end interface

contains

  ! "recursive" keeps locals on the stack, which OpenMP callers need whatever flags built this file.

  !> Opens a range. `color` is 0xRRGGBB. `payload`, `bytes` or `flops` is an integer or a real.
  pure recursive subroutine nvtx_push(range_name, domain, color, category, payload)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: payload

    if (.not. is_asleep()) call push_awake(range_name, domain, color, category, payload)
  end subroutine nvtx_push

  pure recursive subroutine push_awake(range_name, domain, color, category, payload)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: payload
    type(request) :: r

    if (present(domain) .or. present(color) .or. present(category) .or. present(payload) .or. &
        this_module%gate == undecided) then
      r = request_for(operation_push, range_name, domain, color, category, payload)
      SEND(range_name, r)
    else
      IF_COMPILED_IN(call c_push(range_name, len(range_name, c_size_t), 0_c_int64_t))
    end if
  end subroutine push_awake

  pure recursive subroutine push_other_color(range_name, domain, color, category, payload)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    integer(other_kind), intent(in) :: color
    class(*), intent(in), optional :: category, payload
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_push, range_name, domain, color, category, payload)
    SEND(range_name, r)
  end subroutine push_other_color

  pure recursive subroutine push_other_category(range_name, domain, color, category, payload)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color
    integer(other_kind), intent(in) :: category
    class(*), intent(in), optional :: payload
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_push, range_name, domain, color, category, payload)
    SEND(range_name, r)
  end subroutine push_other_category

  ! Generic procedures must differ by position too, so this and the next keep the earlier numbers.
  pure recursive subroutine push_bytes(range_name, domain, color, category, payload, bytes)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    class(*), intent(in), optional :: color, category, payload
    class(*), intent(in) :: bytes
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_push, range_name, domain, color, category, payload, bytes)
    SEND(range_name, r)
  end subroutine push_bytes

  pure recursive subroutine push_flops(range_name, domain, color, category, payload, bytes, flops)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    class(*), intent(in), optional :: color, category, payload, bytes
    class(*), intent(in) :: flops
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_push, range_name, domain, color, category, payload, bytes, flops)
    SEND(range_name, r)
  end subroutine push_flops

  !> Closes the latest nvtx_push of this thread and domain.
  pure recursive subroutine nvtx_pop(domain)
    character(len=*), intent(in), optional :: domain

    if (.not. is_asleep()) call pop_awake(domain)
  end subroutine nvtx_pop

  ! Objects that were compiled against release 1.1 call this.
  pure recursive subroutine pop_default()
    call nvtx_pop()
  end subroutine pop_default

  pure recursive subroutine pop_awake(domain)
    character(len=*), intent(in), optional :: domain
    integer(c_intptr_t) :: entry

    entry = entry_of(domain)
    IF_COMPILED_IN(call c_pop(entry))
  end subroutine pop_awake

  !> Closes the latest nvtx_push of that name, and first any that were left open inside it.
  pure recursive subroutine nvtx_pop_named(range_name, domain)
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_pop_named, range_name, domain)
    SEND(range_name, r)
  end subroutine nvtx_pop_named

  !> Takes what nvtx_push takes. A range that `self` still holds ends first.
  pure recursive subroutine begin_range(self, range_name, domain, color, category, payload, bytes, &
                                        flops)
    class(nvtx_range), intent(inout) :: self
    character(len=*), intent(in) :: range_name
    character(len=*), intent(in), optional :: domain
    class(*), intent(in), optional :: color, category, payload, bytes, flops
    type(request) :: r

    if (is_asleep()) return
    call end_range(self)
    call keep_gate()
    if (this_module%gate < undecided) return
    allocate (self%held)
    r = request_for(operation_push, range_name, domain, color, category, payload, bytes, flops)
    IF_COMPILED_IN(call c_begin(range_name, WORDS_OF(r), self%held%token))
  end subroutine begin_range

  !> Later calls do nothing.
  pure recursive subroutine end_range(self)
    class(nvtx_range), intent(inout) :: self

    if (allocated(self%held)) deallocate (self%held)
  end subroutine end_range

  pure recursive subroutine close_range(range)
    type(open_range), intent(inout) :: range

    if (range%token == 0) return
    IF_COMPILED_IN(call c_end(range%token))
  end subroutine close_range

  !> A range is never copied, or it would end twice.
  elemental subroutine keep_own_range(self, other)
    class(nvtx_range), intent(inout) :: self
    type(nvtx_range), intent(in) :: other

    if (allocated(self%held) .and. allocated(other%held)) return  ! only so that neither is unused
  end subroutine keep_own_range

  pure recursive subroutine nvtx_mark(name, domain, color, category, payload)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: payload
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_mark, name, domain, color, category, payload)
    SEND(name, r)
  end subroutine nvtx_mark

  pure recursive subroutine mark_other_color(name, domain, color, category, payload)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    integer(other_kind), intent(in) :: color
    class(*), intent(in), optional :: category, payload
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_mark, name, domain, color, category, payload)
    SEND(name, r)
  end subroutine mark_other_color

  pure recursive subroutine mark_other_category(name, domain, color, category, payload)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color
    integer(other_kind), intent(in) :: category
    class(*), intent(in), optional :: payload
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_mark, name, domain, color, category, payload)
    SEND(name, r)
  end subroutine mark_other_category

  !> `value` is an integer or a real.
  pure recursive subroutine nvtx_counter(name, value, domain)
    character(len=*), intent(in) :: name
    class(*), intent(in) :: value
    character(len=*), intent(in), optional :: domain
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_counter, name, domain, payload=value)
    SEND(name, r)
  end subroutine nvtx_counter

  pure recursive subroutine nvtx_name_thread(name)
    character(len=*), intent(in) :: name
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_name_thread, name)
    SEND(name, r)
  end subroutine nvtx_name_thread

  !> The first name that a category gets in a domain stays.
  pure recursive subroutine nvtx_name_category(category, name, domain)
    class(*), intent(in) :: category
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    type(request) :: r

    if (is_asleep()) return
    r = request_for(operation_name_category, name, domain, category=category)
    SEND(name, r)
  end subroutine nvtx_name_category

  !> Compiled in and not switched off. Says nothing of a tool.
  pure recursive logical function nvtx_enabled()
    nvtx_enabled = .false.
    IF_COMPILED_IN(nvtx_enabled = c_enabled() /= 0)
  end function nvtx_enabled

  !> Overrides the environment for the whole process. Open ranges still close.
  recursive subroutine nvtx_set_enabled(on)
    logical, intent(in) :: on
    integer(c_int) :: flag

    flag = merge(1_c_int, 0_c_int, on)
    IF_COMPILED_IN(call c_set_enabled(flag))
  end subroutine nvtx_set_enabled

  recursive subroutine set_enabled_other(on)
    logical(other_kind), intent(in) :: on

    call nvtx_set_enabled(logical(on))
  end subroutine set_enabled_other

  pure recursive logical function is_asleep()
    is_asleep = .not. compiled_in .or. this_module%gate == asleep
  end function is_asleep

  pure recursive subroutine keep_gate()
    if (this_module%gate /= undecided) return
    IF_COMPILED_IN(call c_keep_gate(this_module))
  end subroutine keep_gate

  pure recursive function entry_of(domain) result(entry)
    character(len=*), intent(in), optional :: domain
    integer(c_intptr_t) :: entry

    entry = 0
    if (present(domain)) then
      IF_COMPILED_IN(entry = c_domain(domain, len(domain, c_size_t)))
    end if
  end function entry_of

  pure recursive function request_for(operation, name, domain, color, category, payload, bytes, &
                                      flops) result(r)
    integer(c_int), intent(in) :: operation
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    class(*), intent(in), optional :: color, category, payload, bytes, flops
    type(request) :: r

    call keep_gate()
    r%size = len(name, c_size_t)
    r%domain = entry_of(domain)
    r%style = 0
    r%whole = 0
    r%real = 0
    r%form = operation
    if (present(color)) call add_style(r, color, 0, has_color)
    if (present(category)) call add_style(r, category, 32, 0_c_int)
    if (present(flops)) call add_number(r, flops, in_flops)
    if (present(bytes)) call add_number(r, bytes, in_bytes)
    if (present(payload)) call add_number(r, payload, 0_c_int)
  end function request_for

  pure recursive subroutine add_style(r, given, position, flag)
    type(request), intent(inout) :: r
    class(*), intent(in) :: given
    integer, intent(in) :: position
    integer(c_int), intent(in) :: flag
    type(request) :: number

    number%whole = 0
    number%form = 0
    call add_number(number, given, 0_c_int)
    call mvbits(number%whole, 0, 32, r%style, position)
    r%form = ior(r%form, merge(flag, has_bad_attribute, number%form == integer_number))
  end subroutine add_style

  pure recursive subroutine add_number(r, given, unit)
    type(request), intent(inout) :: r
    class(*), intent(in) :: given
    integer(c_int), intent(in) :: unit
    integer(c_int) :: number_type

    if (iand(r%form, not_a_number) /= 0) then  ! it has one already
      r%form = ior(r%form, has_bad_attribute)
      return
    end if
    number_type = integer_number
    select type (given)
    type is (integer(int8))
      r%whole = given
    type is (integer(int16))
      r%whole = given
    type is (integer(int32))
      r%whole = given
    type is (integer(int64))
      r%whole = given
    type is (real(real32))
      number_type = real_number
      r%real = given
    class default
      number_type = not_a_number
    end select
    ! Apart, since an option such as -freal-4-real-8 makes the two real kinds one.
    select type (given)
    type is (real(real64))
      number_type = real_number
      r%real = given
    end select
    r%form = r%form + number_type + unit
  end subroutine add_number

end module m_nvtx
