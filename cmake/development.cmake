# Settings for building this project's own programs. A consumer of the library never sees them.

option(X3D2_NVTX_WITH_CUDA "Build the CUDA programs where there is a CUDA compiler" ON)
option(X3D2_NVTX_WITH_FORTRAN "Build the Fortran programs where there is a Fortran compiler" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# CMake looks for libraries on PATH, and Nsight keeps private copies of zlib and others beside nsys.
cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST nsight_folders)
list(FILTER nsight_folders INCLUDE REGEX "/target-linux-[^/]*/?$")
list(APPEND CMAKE_IGNORE_PATH ${nsight_folders})

include(CheckLanguage)
enable_language(C)
foreach(language IN ITEMS CUDA Fortran)
  string(TOUPPER ${language} upper)
  set(X3D2_NVTX_HAS_${upper} OFF)
  if(X3D2_NVTX_WITH_${upper})
    check_language(${language})
    if(CMAKE_${language}_COMPILER)
      set(X3D2_NVTX_HAS_${upper} ON)
    else()
      message(STATUS "x3d2-nvtx: no ${language} compiler, so the ${language} programs are left out")
    endif()
  endif()
endforeach()

# enable_language fills CMAKE_CUDA_ARCHITECTURES in, which would hide whether the user chose any.
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  set(user_chose_architectures ON)
endif()
if(X3D2_NVTX_HAS_CUDA)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  if(NOT user_chose_architectures)
    set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING "CUDA architectures" FORCE)
  endif()
endif()
if(X3D2_NVTX_HAS_FORTRAN)
  enable_language(Fortran)
endif()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>"
  "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-std=f2008>")
