! Uses only what the x3d2 flow solver's own m_nvtx has.
program solver_program
  use m_nvtx, only: nvtx_enabled, nvtx_pop, nvtx_push
  implicit none
  integer :: step

  do step = 1, 3
    call begin_step()
    call nvtx_push(range_name="IO_HostPack")
    call nvtx_pop()
    call end_step()
  end do
  print "(l1)", nvtx_enabled()

contains

  subroutine begin_step()
    call nvtx_push("ADIOS2_I/O_Step")
  end subroutine begin_step

  subroutine end_step()
    call nvtx_pop
  end subroutine end_step

end program solver_program
