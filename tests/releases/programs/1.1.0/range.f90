! nvtx_range of release 1.1.0 ends by every path on which Fortran finalizes a variable.
module holders
  use m_nvtx, only: nvtx_mark, nvtx_range, guard => nvtx_range
  implicit none

  type :: solver
    integer :: steps = 0
    type(guard) :: whole
  end type solver

  type, extends(nvtx_range) :: phase
    integer :: number = 0
  end type phase

contains

  pure recursive subroutine descend(levels)
    integer, intent(in) :: levels
    type(nvtx_range) :: range

    call range%begin("level", payload=levels)
    if (levels == 1) return
    call descend(levels - 1)
  end subroutine descend

  pure integer function twice(value)
    integer, intent(in) :: value
    type(nvtx_range) :: range

    call range%begin("twice")
    twice = 2*value
  end function twice

  subroutine renew(range)
    type(nvtx_range), intent(out) :: range

    call nvtx_mark("entered")
    call range%begin("renewed")
  end subroutine renew

  subroutine pass_on(range, domain, color, category, payload, bytes, flops)
    class(nvtx_range), intent(inout) :: range
    character(len=8), intent(in), optional :: domain
    class(*), intent(in), optional :: color, category, payload, bytes, flops

    call range%begin("passed", domain, color, category, payload, bytes, flops)
  end subroutine pass_on
end module holders

program ranges
  use m_nvtx
  use holders
  implicit none
  type(nvtx_range) :: saved

  call saved%begin("saved")  ! => push saved
  call saved%end()  ! => pop saved
  call arguments()
  call leaving()
  call deallocating()
  call assigning()

contains

  subroutine arguments()
    type(nvtx_range) :: range
    character(len=4), allocatable :: no_domain

    call range%end()
    call range%begin("a", "io", 255, 2, 3)  ! => push a@io, category=2, payload=3, color=ff0000ff
    call range%begin(bytes=8, range_name="b")  ! => pop a@io; push b, payload=8, unit=bytes
    call range%begin("c", no_domain, flops=0.5)  ! => pop b; push c, payload=0.5, unit=flops
    call pass_on(range)  ! => pop c; push passed
    call pass_on(range, "io      ", category=1)  ! => pop passed; push passed@io, category=1
    call range%end  ! => pop passed@io
    call range%end()
  end subroutine arguments

  subroutine leaving()
    integer :: turn, values(2)

    call descend(2)  ! => push level, payload=2; push level, payload=1; pop level; pop level
    if (twice(2) /= 4) error stop "twice"  ! => push twice; pop twice
    do turn = 1, 3
      block
        type(nvtx_range) :: range

        call range%begin("turn")
        if (turn == 1) cycle  ! => push turn; pop turn
        exit  ! => push turn; pop turn
      end block
    end do
    block
      type(nvtx_range) :: range

      call range%begin("jump")  ! => push jump
      go to 10  ! => pop jump
    end block
10  continue
    do concurrent(turn=1:2)
      block
        type(nvtx_range) :: range

        call range%begin("each")
        values(turn) = turn
      end block
    end do  ! => push each; pop each; push each; pop each
    block
      type(solver) :: holder

      call holder%whole%begin("component")  ! => push component
    end block  ! => pop component
    block
      type(phase) :: extension

      call extension%begin("extension")  ! => push extension
    end block  ! => pop extension
    block
      type(nvtx_range) :: several(2)

      call several(2)%begin("element")  ! => push element
    end block  ! => pop element
    call nvtx_mark("left", payload=sum(values))  ! => mark left, payload=3
  end subroutine leaving

  subroutine deallocating()
    type(nvtx_range), allocatable :: first, second, several(:)
    class(nvtx_range), allocatable :: any_kind
    type(solver), pointer :: holder

    allocate (first, second, several(2), holder)
    allocate (phase :: any_kind)
    call first%begin("first")  ! => push first
    call second%begin("second")  ! => push second
    call move_alloc(first, second)  ! => pop second
    call nvtx_mark("moved")  ! => mark moved
    deallocate (second)  ! => pop first
    call holder%whole%begin("pointer")  ! => push pointer
    deallocate (holder)  ! => pop pointer
    call any_kind%begin("class")  ! => push class
    deallocate (any_kind)  ! => pop class
    call several(1)%begin("left allocated")  ! => push left allocated
  end subroutine deallocating  ! => pop left allocated

  subroutine assigning()
    type(nvtx_range) :: range, copy, copies(2)

    call range%begin("original")  ! => push original
    copy = range
    copies = range
    call copy%end()
    call copies(1)%end()
    range = copy
    call nvtx_mark("still open")  ! => mark still open
    call renew(range)  ! => pop original; mark entered; push renewed
  end subroutine assigning  ! => pop renewed
end program ranges
