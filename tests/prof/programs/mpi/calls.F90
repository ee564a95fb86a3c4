! Calls through one of MPI's three Fortran bindings, on two ranks, each checked by its result.
program calls
  use, intrinsic :: iso_c_binding, only: c_ptr
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
  type(MPI_Request) :: request
  type(MPI_File) :: file
  type(MPI_Win) :: window
#else
#if defined(USE_MPI)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: request, file, window
#endif
  integer :: error, provided, rank, other, step, total
  type(c_ptr) :: memory
  integer, volatile :: received

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  if (provided < MPI_THREAD_FUNNELED) error stop "MPI_Init_thread"
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  other = 1 - rank
  do step = 1, 3
    error = -1
    call MPI_Sendrecv(rank, 1, MPI_INTEGER, other, 0, received, 1, MPI_INTEGER, other, 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    if (received /= other .or. error /= MPI_SUCCESS) error stop "MPI_Sendrecv"
    call MPI_Allreduce(step, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (total /= 2*step) error stop "MPI_Allreduce"
  end do
  call MPI_Irecv(received, 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD, request, error)
  call MPI_Send(total, 1, MPI_INTEGER, other, 0, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  if (received /= 6) error stop "MPI_Wait"
  call MPI_Win_allocate(8_MPI_ADDRESS_KIND, 1, MPI_INFO_NULL, MPI_COMM_WORLD, memory, window, error)
  call MPI_Win_free(window, error)
  call MPI_File_open(MPI_COMM_WORLD, "from_fortran.bin", MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                     MPI_INFO_NULL, file, error)
  call MPI_File_close(file, error)
#if defined(USE_MPI_F08)
  call MPI_Barrier(MPI_COMM_WORLD)
#else
  call MPI_Barrier(MPI_COMM_WORLD, error)
#endif
  call MPI_Finalize(error)
end program calls
