program fortran_program
  use, intrinsic :: iso_c_binding, only: c_null_char
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use m_nvtx
  implicit none
  character(len=32) :: mode, name
  integer :: i

  call get_command_argument(1, mode)
  select case (mode)
  case ("strings")
    name = " padded name"
    call nvtx_mark(name)
    call nvtx_mark(name(2:4))
    call nvtx_mark(name(3:2))
    call nvtx_mark("   ")
    call nvtx_mark("terminated "//c_null_char//"junk")
    call nvtx_mark(repeat("x", 70000))
  case ("attributes")
    name = "io"
    call nvtx_push("write", domain=name, color=int(z'76b900'), category=2, payload=2_int64**40)
    call nvtx_push("plain", payload=-3, color=-1)
    call nvtx_pop(domain="io")
    call nvtx_pop()
    call nvtx_mark("single", payload=0.5)
    call nvtx_mark("text", payload="not a number")
    call nvtx_counter("residual", 0.25_real64)
    call nvtx_counter("cells", 7, domain="io")
    call nvtx_set_enabled(.false.)
    call nvtx_mark("switched off")
  case ("threads")
    !$omp parallel do num_threads(4) private(name) schedule(static)
    do i = 0, 3999
      write (name, "(a, i0)") "part ", i/1000
      call nvtx_push(name, payload=i/1000)
      call nvtx_pop()
    end do
  end select
end program fortran_program
