module m_flow
  implicit none
  private
  public :: step, apart

  interface
    module subroutine apart()
    end subroutine apart
  end interface

contains

  subroutine step(value)
    integer, intent(inout) :: value
    value = tiny_part(value)
    call nested()
    call apart()
  contains
    subroutine nested()
      value = value + 1
    end subroutine nested
  end subroutine step

  pure integer function tiny_part(value)
    integer, intent(in) :: value
    tiny_part = 2*value
  end function tiny_part

end module m_flow

submodule(m_flow) implementation
contains
  module subroutine apart()
    call private_part()
  end subroutine apart

  subroutine private_part()
  end subroutine private_part
end submodule implementation

subroutine outside(value)
  implicit none
  integer, intent(in) :: value
  print "(i0)", value
end subroutine outside

program functions_fortran
  use m_flow
  implicit none
  integer :: value

  value = 1
  call step(value)
  call outside(value)
end program functions_fortran
