! Every name of m_nvtx in release 1.0.0. The harder uses of nvtx_pop have programs of their own.
module wrappers
  use m_nvtx, only: nvtx_push, nvtx_mark, nvtx_counter, begin_phase => nvtx_push, &
                    end_phase => nvtx_pop
  implicit none

  interface note
    procedure nvtx_mark, note_number
  end interface note

  interface sample
    module procedure nvtx_counter
  end interface sample

  type :: tracer
    procedure(nvtx_mark), pointer, nopass :: mark => null()
  contains
    procedure, nopass :: push => nvtx_push
  end type tracer

contains

  subroutine note_number(number)
    integer, intent(in) :: number

    call nvtx_mark("number", payload=number)
  end subroutine note_number

  subroutine pass_on(name, domain, color, category, payload)
    character(len=*), intent(in) :: name
    character(len=8), intent(in), optional :: domain
    integer, intent(in), optional :: color, category
    class(*), intent(in), optional :: payload

    call nvtx_mark(name, domain, color, category, payload)
    call nvtx_counter(name, 1, domain)
    call nvtx_push(name, domain, color, category, payload)
  end subroutine pass_on

  subroutine call_with_name(annotate)
    interface
      subroutine annotate(range_name, domain, color, category, payload)
        character(len=*), intent(in) :: range_name
        character(len=*), intent(in), optional :: domain
        integer, intent(in), optional :: color, category
        class(*), intent(in), optional :: payload
      end subroutine annotate
    end interface

    call annotate("actual")
  end subroutine call_with_name
end module wrappers

program api
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64
  use m_nvtx
  use wrappers
  implicit none

  call arguments()
  call absent_arguments()
  call as_procedures()
  call the_switch()

contains

  subroutine arguments()
    character(len=12) :: padded = "padded"

    call nvtx_push("a", "io", int(z'76b900'), 2, 3)
    ! => push a@io, category=2, payload=3, color=ff76b900
    call nvtx_push(payload=0.5_real64, category=1, range_name=padded)
    ! => push padded, category=1, payload=0.5
    call nvtx_push(padded(1:3), domain=padded, color=255)  ! => push pad@padded, color=ff0000ff
    call nvtx_pop("io")  ! => pop a@io
    call nvtx_pop  ! => pop padded
    call nvtx_pop(domain=padded)  ! => pop pad@padded
    call nvtx_mark("b", "io", 1, 2, -3_int8)  ! => mark b@io, category=2, payload=-3, color=ff000001
    call nvtx_mark(payload=4_int16, category=5, color=6, domain="", name="c")
    ! => mark c, category=5, payload=4
    call nvtx_counter("d", 5000000000_int64)  ! => mark d, payload=5000000000
    call nvtx_counter(domain="io", value=1.5_real32, name="e")  ! => mark e@io, payload=1.5
    call begin_phase("renamed")  ! => push renamed
    call end_phase()  ! => pop renamed
  end subroutine arguments

  subroutine absent_arguments()
    character(len=4), allocatable :: no_domain
    integer, allocatable :: no_color
    integer, pointer :: no_category => null()
    class(*), allocatable :: anything

    call pass_on("a")  ! => mark a; mark a, payload=1; push a
    call nvtx_pop()  ! => pop a
    call pass_on("b", "io      ", category=2)  ! => mark b@io, category=2; mark b@io, payload=1
    call nvtx_pop("io")  ! => push b@io, category=2; pop b@io
    call nvtx_push("c", no_domain, no_color, no_category, anything)  ! => push c
    call nvtx_pop()  ! => pop c
    allocate (anything, source=7)
    call nvtx_mark("d", no_domain, no_color, no_category, anything)  ! => mark d, payload=7
    call nvtx_counter("e", anything, no_domain)  ! => mark e, payload=7
  end subroutine absent_arguments

  subroutine as_procedures()
    procedure(nvtx_push), pointer :: push
    procedure(nvtx_counter), pointer :: counter
    type(tracer) :: trace

    push => nvtx_push
    counter => nvtx_counter
    trace%mark => nvtx_mark
    call push(range_name="a", category=1)  ! => push a, category=1
    call trace%push("b")  ! => push b
    call call_with_name(nvtx_push)  ! => push actual
    call call_with_name(nvtx_mark)  ! => mark actual
    call nvtx_pop()  ! => pop actual
    call nvtx_pop()  ! => pop b
    call nvtx_pop()  ! => pop a
    call counter("c", 1)  ! => mark c, payload=1
    call trace%mark("d", "io")  ! => mark d@io
    call note("e")  ! => mark e
    call note(2)  ! => mark number, payload=2
    call sample("f", 3)  ! => mark f, payload=3
  end subroutine as_procedures

  subroutine the_switch()
    procedure(nvtx_enabled), pointer :: is_on
    procedure(nvtx_set_enabled), pointer :: turn
    logical :: was_on

    is_on => nvtx_enabled
    turn => nvtx_set_enabled
    was_on = nvtx_enabled()
    call nvtx_push("across")  ! => push across
    call turn(.false.)
    if (is_on()) error stop "still on"
    call nvtx_push("never")
    call nvtx_set_enabled(on=was_on)
    call nvtx_pop()
    call nvtx_pop()  ! => pop across
    if (is_on() .neqv. was_on) error stop "not as it was"
  end subroutine the_switch
end program api
