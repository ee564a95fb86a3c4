# An overlay port of the checkout that holds it: the library, without x3d2-prof.
get_filename_component(SOURCE_PATH "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)
if(NOT EXISTS "${SOURCE_PATH}/cmake/version.cmake")
  message(FATAL_ERROR "This port builds the checkout of x3d2-nvtx around it, so do not copy it out.")
endif()

# vcpkg takes the version only as a literal, and keys its cache on it.
include("${SOURCE_PATH}/cmake/version.cmake")
x3d2_nvtx_read_version(release)
if(NOT release STREQUAL VERSION)
  message(FATAL_ERROR "vcpkg.json says ${VERSION}, but <x3d2/nvtx/version.h> says ${release}.")
endif()

set(VCPKG_BUILD_TYPE release)  # nothing is compiled
# The switch is the consumer's to set. Off, this build neither needs NVTX nor fetches it.
vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}" OPTIONS
  -DX3D2_NVTX=OFF -DX3D2_NVTX_BUILD_TESTS=OFF -DX3D2_NVTX_BUILD_EXAMPLES=OFF
  -DX3D2_NVTX_BUILD_TOOLS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON
  MAYBE_UNUSED_VARIABLES CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit)
vcpkg_cmake_install()

# vcpkg wants it there since it links libdl. It finds the prefix from either folder.
file(MAKE_DIRECTORY "${CURRENT_PACKAGES_DIR}/lib")
file(RENAME "${CURRENT_PACKAGES_DIR}/share/pkgconfig" "${CURRENT_PACKAGES_DIR}/lib/pkgconfig")
file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
file(INSTALL "${CURRENT_PORT_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
