! What release 1.1.0 added to m_nvtx, but for nvtx_range. The programs of 1.0.0 use the rest.
module extended
  use m_nvtx
  implicit none

  ! Four of the names are generic, so a program may add procedures of its own to them.
  interface nvtx_push
    module procedure push_level
  end interface nvtx_push

  interface nvtx_pop
    module procedure pop_several
  end interface nvtx_pop

  interface nvtx_mark
    module procedure mark_level
  end interface nvtx_mark

  interface nvtx_set_enabled
    module procedure set_by_number
  end interface nvtx_set_enabled

  interface name_it
    procedure nvtx_name_thread, nvtx_name_category
  end interface name_it

contains

  subroutine push_level(level)
    integer, intent(in) :: level

    call nvtx_push("level", payload=level)
  end subroutine push_level

  subroutine pop_several(count)
    integer, intent(in) :: count
    integer :: each

    do each = 1, count
      call nvtx_pop()
    end do
  end subroutine pop_several

  subroutine mark_level(level)
    integer, intent(in) :: level

    call nvtx_mark("level", payload=level)
  end subroutine mark_level

  subroutine set_by_number(number)
    integer, intent(in) :: number

    call nvtx_set_enabled(number /= 0)
  end subroutine set_by_number

  pure subroutine all_that_is_pure(on)
    logical, intent(out) :: on

    call nvtx_name_thread("pure")
    call nvtx_name_category(9, "nine")
    call nvtx_push("a", category=9)
    call nvtx_push("b", "io", bytes=1)
    call nvtx_push("c")
    call nvtx_mark("d")
    call nvtx_counter("e", 1)
    call nvtx_pop_named("c")
    call nvtx_pop("io")
    call nvtx_pop()
    on = nvtx_enabled()
  end subroutine all_that_is_pure

  elemental subroutine double(value)
    integer, intent(inout) :: value

    call nvtx_push("double", payload=value)
    value = 2*value
    call nvtx_pop()
  end subroutine double

  subroutine pass_on(name, domain, color)
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: domain
    integer, intent(in), optional :: color

    call nvtx_name_category(5, "five", domain)
    call nvtx_push(name, domain, color, 5, flops=2)
    call nvtx_push(name, domain)
    call nvtx_pop(domain)
    call nvtx_pop_named(name, domain)
  end subroutine pass_on

  subroutine call_with_name(annotate)
    procedure(nvtx_name_thread) :: annotate

    call annotate("actual")
  end subroutine call_with_name
end module extended

program api
  use, intrinsic :: iso_fortran_env, only: int8, int64, real64
  use extended
  use m_nvtx, only: leave => nvtx_pop_named
  implicit none

  call arguments()
  call absent_arguments()
  call as_procedures()
  call in_pure_code()
  call own_generics()

contains

  subroutine arguments()
    call nvtx_name_thread(name="main  ")
    call nvtx_name_category(name="copy", domain="io", category=1_int8)
    call nvtx_push("a", "io", 255, 1, bytes=64_int64)
    ! => push a@io, category=1, payload=64, unit=bytes, color=ff0000ff, category_name=copy
    call nvtx_push(flops=2.5_real64, range_name="b")
    ! => push b, payload=2.5, unit=flops, thread_name=main
    call nvtx_pop_named(domain="io", range_name="a")  ! => pop a@io
    call leave("b  ")  ! => pop b

    ! As a caller built with -fdefault-integer-8 passes them.
    call nvtx_push("c", color=255_int64, category=2_int64)  ! => push c, category=2, color=ff0000ff
    call nvtx_push("d", category=3_int64)  ! => push d, category=3
    call nvtx_mark("e", "io", 255_int64)  ! => mark e@io, color=ff0000ff
    call nvtx_mark("f", color=255, category=4_int64)  ! => mark f, category=4, color=ff0000ff
    call nvtx_set_enabled(logical(nvtx_enabled(), int64))
    call nvtx_pop(2)  ! => pop d; pop c
  end subroutine arguments

  subroutine absent_arguments()
    character(len=4), allocatable :: no_domain
    class(*), allocatable :: no_payload

    call pass_on("a")  ! => push a, category=5, payload=2, unit=flops; push a; pop a; pop a
    call pass_on("b", "io")  ! => push b@io, category=5, payload=2, unit=flops, category_name=five
    ! => push b@io; pop b@io; pop b@io
    call nvtx_name_category(6, "six", no_domain)
    call nvtx_push("c", no_domain, 1, 6, no_payload, 8)
    ! => push c, category=6, payload=8, unit=bytes, category_name=six
    call nvtx_pop_named("c", no_domain)  ! => pop c
  end subroutine absent_arguments

  subroutine as_procedures()
    procedure(nvtx_pop_named), pointer :: pop_named
    procedure(nvtx_name_category), pointer :: name_category
    procedure(nvtx_pop), pointer :: pop

    pop_named => nvtx_pop_named
    name_category => nvtx_name_category
    call call_with_name(nvtx_name_thread)
    call name_category(7, "seven")
    call nvtx_push("a", category=7)
    ! => push a, category=7, category_name=seven, thread_name=actual
    call pop_named("a")  ! => pop a
    pop => nvtx_pop
    call nvtx_push("b", "io")  ! => push b@io
    call pop("io")  ! => pop b@io
  end subroutine as_procedures

  subroutine in_pure_code()
    integer :: values(2), at
    logical :: on

    call all_that_is_pure(on)  ! => push a, category=9, category_name=nine, thread_name=pure
    ! => push b@io, payload=1, unit=bytes; push c; mark d; mark e, payload=1; pop c; pop b@io; pop a
    if (on .neqv. nvtx_enabled()) error stop "the switch"
    values = 1
    call double(values)  ! => push double, payload=1; pop double; push double, payload=1; pop double
    do concurrent(at=1:2)
      call nvtx_push("turn")
      values(at) = values(at) + 1
      call nvtx_pop()
    end do  ! => push turn; pop turn; push turn; pop turn
    if (any(values /= 3)) error stop "the loop"
  end subroutine in_pure_code

  subroutine own_generics()
    call name_it("own")
    call name_it(8, "eight")
    call nvtx_push(1)  ! => push level, payload=1, thread_name=own
    call nvtx_mark(2)  ! => mark level, payload=2
    call nvtx_mark("a", category=8)  ! => mark a, category=8, category_name=eight
    call nvtx_set_enabled(0)
    call nvtx_mark("never")
    call nvtx_pop(1)  ! => pop level
  end subroutine own_generics
end program api
