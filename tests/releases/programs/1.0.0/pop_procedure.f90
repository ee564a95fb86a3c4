! In release 1.0.0 nvtx_pop is one procedure, which a program may point to, pass on and bind.
module closing
  use m_nvtx, only: nvtx_pop
  implicit none

  interface finish
    procedure nvtx_pop, finish_several
  end interface finish

  type :: tracer
    procedure(nvtx_pop), pointer, nopass :: chosen => null()
  contains
    procedure, nopass :: pop => nvtx_pop
  end type tracer

contains

  subroutine finish_several(count)
    integer, intent(in) :: count
    integer :: each

    do each = 1, count
      call nvtx_pop()
    end do
  end subroutine finish_several

  subroutine by_its_interface(pop)
    procedure(nvtx_pop) :: pop

    call pop()
  end subroutine by_its_interface

  subroutine by_own_interface(pop)
    interface
      subroutine pop(domain)
        character(len=*), intent(in), optional :: domain
      end subroutine pop
    end interface

    call pop()
  end subroutine by_own_interface
end module closing

program pop_procedure
  use m_nvtx
  use closing
  implicit none
  procedure(nvtx_pop), pointer :: pop
  type(tracer) :: trace
  integer :: level

  do level = 1, 8  ! => push 1; push 2; push 3; push 4; push 5; push 6; push 7; push 8
    call nvtx_push(achar(iachar("0") + level))
  end do
  call nvtx_push("a", "io")  ! => push a@io
  call nvtx_push("b", "io")  ! => push b@io
  pop => nvtx_pop
  trace%chosen => nvtx_pop
  call pop()  ! => pop 8
  call pop(domain="io")  ! => pop b@io
  call trace%chosen()  ! => pop 7
  call trace%pop()  ! => pop 6
  call by_its_interface(nvtx_pop)  ! => pop 5
  call by_own_interface(nvtx_pop)  ! => pop 4
  call finish()  ! => pop 3
  call finish("io")  ! => pop a@io
  call finish(2)  ! => pop 2; pop 1
end program pop_procedure
