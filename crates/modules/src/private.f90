! The types that several modules share.
module gangway_types
  use __fortran_builtins, only: c_devptr => __builtin_c_devptr, c_devloc => __builtin_c_devloc
  implicit none
  type, bind(c) :: dim3
    integer(4) :: x, y, z
  end type
  type, bind(c) :: cudaDataType
    integer(4) :: value
  end type
  integer, parameter :: cuda_stream_kind = 8, cuda_count_kind = 8, cuda_event_kind = 8
  integer(4), parameter :: CUDA_R_32F = 0, CUDA_R_64F = 1, CUDA_R_16F = 2, CUDA_R_8I = 3, CUDA_C_32F = 4, CUDA_C_64F = 5
  integer(4), parameter :: CUDA_C_16F = 6, CUDA_C_8I = 7, CUDA_R_8U = 8, CUDA_C_8U = 9, CUDA_R_32I = 10, CUDA_C_32I = 11
  integer(4), parameter :: CUDA_R_32U = 12, CUDA_C_32U = 13, CUDA_R_16BF = 14, CUDA_C_16BF = 15
end module

module gangway_intrinsics
  intrinsic :: transfer, reshape, shape, kind, sizeof, lbound
end module

! What a translated file calls. A program may give the intrinsics' own names to other things.
module gangway_cuda
  use gangway_intrinsics, only: gangway_transfer => transfer, gangway_reshape => reshape, gangway_shape => shape
  use gangway_intrinsics, only: gangway_kind => kind, gangway_size => sizeof, gangway_lbound => lbound
  use gangway_types, only: gangway_dim3 => dim3
  implicit none
  interface
    pure integer(4) function gangway_index(which) bind(c, name='__gangway_cuf_gangway_index_i4')
      integer(4), value :: which
    end function

    pure subroutine gangway_cuda_mark_kernel(flags, threads, blocks) bind(c)
      integer(4), value :: flags, threads, blocks
    end subroutine

    pure subroutine gangway_cuda_mark_dummy(flags, bytes, name) bind(c)
      integer(4), value :: flags
      integer(8), value :: bytes
      character, intent(in) :: name(*)
    end subroutine

    pure subroutine gangway_cuda_mark_shared(x, is_assumed) bind(c)
      integer(4), intent(in) :: x(*)
      !dir$ ignore_tkr(tkr) x
      integer(4), value :: is_assumed
    end subroutine

    pure subroutine gangway_cuda_mark_place(x, memory, name) bind(c)
      integer(4), intent(in) :: x(*)
      !dir$ ignore_tkr(tkr) x
      integer(4), value :: memory
      character, intent(in) :: name(*)
    end subroutine

    subroutine gangway_cuda_assign(to, from, name) bind(c)
      integer(4) :: to(..)
      !dir$ ignore_tkr(tk) to
      integer(4), intent(in) :: from(..)
      !dir$ ignore_tkr(tk) from
      character, intent(in) :: name(*)
    end subroutine

    subroutine gangway_cuda_assign_whole(to, from, name, lower) bind(c)
      integer(8), intent(in), optional :: lower(..)
      integer(4) :: to(..)
      !dir$ ignore_tkr(tk) to
      integer(4), intent(in) :: from(..)
      !dir$ ignore_tkr(tk) from
      character, intent(in) :: name(*)
    end subroutine

    integer(4) function gangway_cuda_try_assign(to, from, name) bind(c)
      integer(4) :: to(..)
      !dir$ ignore_tkr(tk) to
      integer(4), intent(in) :: from(..)
      !dir$ ignore_tkr(tk) from
      character, intent(in) :: name(*)
    end function

    integer(4) function gangway_cuda_adopt(x, memory, name, has_value, may_fail) bind(c)
      integer(4) :: x(..)
      !dir$ ignore_tkr(tk) x
      integer(4), value :: memory, has_value, may_fail
      character, intent(in) :: name(*)
    end function

    pure module function gangway_cuda_fetch(from, name) result(bytes)
      integer(4), intent(in) :: from(..)
      !dir$ ignore_tkr(tk) from
      character, intent(in) :: name(*)
      integer(1), allocatable :: bytes(:)
    end function

    subroutine gangway_cuda_configure(blocks, threads, bytes, stream) bind(c)
      integer(4), intent(in) :: blocks(..)
      !dir$ ignore_tkr(tk) blocks
      integer(4), intent(in) :: threads(..)
      !dir$ ignore_tkr(tk) threads
      integer(8), value :: bytes, stream
    end subroutine

    integer(8) function gangway_cuda_queue(stream, is_named) bind(c)
      integer(8), value :: stream
      integer(4), value :: is_named
    end function

    module subroutine gangway_cuda_wait()
    end subroutine

    module subroutine gangway_cuda_offer()
    end subroutine

    module subroutine gangway_cuda_settle()
    end subroutine
  end interface
end module
