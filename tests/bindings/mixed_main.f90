! One stack, one switch and one capture count behind Fortran, C and C++.
program mixed
  use m_nvtx
  implicit none
  interface
    subroutine c_part() bind(c)
    end subroutine c_part
  end interface

  call nvtx_push("step")
  call c_part()
  call nvtx_mark("switched off")
  call nvtx_pop()
end program mixed
