# The installed package. Nothing in it names its own prefix, so it may be moved.

include(CMakePackageConfigHelpers)

set(package_destination "${CMAKE_INSTALL_DATADIR}/cmake/x3d2_nvtx")
set(bindings_destination "${CMAKE_INSTALL_DATADIR}/x3d2-nvtx/bindings")
set(bundled_nvtx3_destination "${CMAKE_INSTALL_DATADIR}/x3d2-nvtx/third-party")

install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY bindings/ DESTINATION "${bindings_destination}")
install(DIRECTORY cmake/package/ DESTINATION "${package_destination}")
set(single_header "${PROJECT_BINARY_DIR}/install/x3d2_nvtx.hpp")
# Written as it is installed, so that it cannot lag behind the headers.
install(CODE "execute_process(COMMAND [[${CMAKE_COMMAND}]] [[-DOUTPUT=${single_header}]]
  -P [[${PROJECT_SOURCE_DIR}/cmake/single_header.cmake]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${single_header}" DESTINATION "${CMAKE_INSTALL_DATADIR}/x3d2-nvtx/single")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")

configure_package_config_file(cmake/x3d2_nvtx-config.cmake.in install/x3d2_nvtx-config.cmake
  INSTALL_DESTINATION "${package_destination}" NO_SET_AND_CHECK_MACRO
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR bindings_destination bundled_nvtx3_destination)
# Later releases keep every earlier interface, whatever their major version.
write_basic_package_version_file(install/x3d2_nvtx-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
set(version_file "${PROJECT_BINARY_DIR}/install/x3d2_nvtx-config-version.cmake")
file(READ "${version_file}" version_check)
file(WRITE "${version_file}" "# SPDX-License-Identifier: BSD-3-Clause\n${version_check}")
install(FILES "${PROJECT_BINARY_DIR}/install/x3d2_nvtx-config.cmake" "${version_file}"
        DESTINATION "${package_destination}")

set(data_dir "${CMAKE_INSTALL_FULL_DATADIR}")
file(RELATIVE_PATH prefix_from_pkgconfig "${data_dir}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH includedir_from_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH bindingsdir_from_prefix "${CMAKE_INSTALL_PREFIX}" "${data_dir}/x3d2-nvtx/bindings")

set(pkgconfig_nvtx3_dir "")
if(carried_nvtx3_dir)
  install(DIRECTORY "${carried_nvtx3_dir}/nvtx3" DESTINATION "${bundled_nvtx3_destination}"
          PATTERN "__*" EXCLUDE)
  install(FILES "${carried_nvtx3_licence}" DESTINATION "${bundled_nvtx3_destination}"
          RENAME LICENSE.txt OPTIONAL)
  set(pkgconfig_nvtx3_dir "\${bindingsdir}/../third-party")
elseif(TARGET x3d2::nvtx3)
  get_property(pkgconfig_nvtx3_dir TARGET x3d2::nvtx3 PROPERTY X3D2_NVTX_INCLUDE_DIR)
endif()
if(NOT pkgconfig_nvtx3_dir)
  set(pkgconfig_nvtx3_dir "\${includedir}")
endif()
configure_file(cmake/x3d2-nvtx.pc.in install/x3d2-nvtx.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/install/x3d2-nvtx.pc"
        DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME x3d2-nvtx)
  set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build")
  # For `cpack -G DEB`.
  set(CPACK_PACKAGE_CONTACT "The x3d2-nvtx contributors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "Headers and a CMake package that label the phases of C++, C and Fortran code.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/packaging/deb/copyright.cmake")
  include(CPack)
endif()
