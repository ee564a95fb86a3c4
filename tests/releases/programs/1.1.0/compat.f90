! Every name of the module `nvtx` in release 1.1.0.
module phases
  use nvtx, only: nvtxStartRange, nvtxEndRange, nvtxRangePush, done => nvtxEndRange
  implicit none

  interface nvtxStartRange
    module procedure start_level
  end interface nvtxStartRange

  interface finish
    procedure nvtxEndRange
  end interface finish

contains

  subroutine start_level(level)
    integer, intent(in) :: level

    call nvtxStartRange("level", level)
  end subroutine start_level

  pure subroutine pass_on(name, id)
    character(len=*), intent(in) :: name
    integer, intent(in), optional :: id

    call nvtxStartRange(name, id)
    call done()
  end subroutine pass_on

  subroutine around(push, pop)
    procedure(nvtxRangePush) :: push
    external :: pop

    if (push("actual") < -2) error stop "no such level"
    call pop()
  end subroutine around
end module phases

program compat
  use, intrinsic :: iso_fortran_env, only: int64
  use m_nvtx, only: nvtx_pop
  use nvtx
  use phases
  implicit none
  procedure(nvtxEndRange), pointer :: end_range
  procedure(nvtxRangePop), pointer :: pop
  integer, allocatable :: no_id
  integer :: level, turn

  end_range => nvtxEndRange
  pop => nvtxRangePop
  call nvtxStartRange("a  ")  ! => push a
  call nvtxStartRange(id=1, name="b")  ! => push b, color=ff0000ff
  call nvtxStartRange("c", 7_int64)  ! => push c, color=ff00ff00
  call nvtxStartRange("d", no_id)  ! => push d
  call nvtxStartRange(5)  ! => push level, color=ffff0000
  level = nvtxRangePush(name="e")  ! => push e
  call nvtxEndRange  ! => pop e
  call end_range()  ! => pop level
  call finish()  ! => pop d
  level = nvtxRangePop()  ! => pop c
  level = pop()  ! => pop b
  call nvtx_pop()  ! => pop a
  call pass_on("f", 2)  ! => push f, color=ffffff00; pop f
  call around(nvtxRangePush, nvtxEndRange)  ! => push actual; pop actual
  do concurrent(turn=1:2)
    call pass_on("g")
  end do  ! => push g; pop g; push g; pop g
end program compat
