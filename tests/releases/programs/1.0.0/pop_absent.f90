! In release 1.0.0 the domain of nvtx_pop is optional, so it may be absent in any way.
program pop_absent
  use m_nvtx
  implicit none
  character(len=4), allocatable :: unallocated
  character(len=:), allocatable :: deferred
  character(len=4), pointer :: disassociated => null()

  call assumed_length()  ! => push assumed; pop assumed
  call assumed_length("io")  ! => push assumed@io; pop assumed@io
  call fixed_length()  ! => push fixed; pop fixed
  call fixed_length("io      ")  ! => push fixed@io; pop fixed@io
  call nvtx_push("unallocated")  ! => push unallocated
  call nvtx_pop(unallocated)  ! => pop unallocated
  deferred = "io"
  call nvtx_push("deferred", deferred)  ! => push deferred@io
  call nvtx_pop(deferred)  ! => pop deferred@io
  deallocate (deferred)
  call nvtx_push("deallocated")  ! => push deallocated
  call nvtx_pop(deferred)  ! => pop deallocated
  call nvtx_push("disassociated")  ! => push disassociated
  call nvtx_pop(domain=disassociated)  ! => pop disassociated

contains

  subroutine assumed_length(domain)
    character(len=*), intent(in), optional :: domain

    call nvtx_push("assumed", domain)
    call nvtx_pop(domain)
  end subroutine assumed_length

  subroutine fixed_length(domain)
    character(len=8), intent(in), optional :: domain

    call nvtx_push("fixed", domain)
    call nvtx_pop(domain)
  end subroutine fixed_length
end program pop_absent
