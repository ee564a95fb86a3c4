"""The library, without x3d2-prof. The consumer's build finds NVTX, as with any other install."""

import re
from pathlib import Path
from typing import Any

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy


class X3d2Nvtx(ConanFile):
    name = "x3d2-nvtx"
    description = "NVTX ranges cheap enough to leave in production"
    license = "BSD-3-Clause"
    package_type = "header-library"
    settings: Any = "os", "arch", "compiler", "build_type"

    @property
    def _checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        header = (self._checkout / "include/x3d2/nvtx/version.h").read_text()
        (parts,) = re.findall(r"define X3D2_NVTX_VERSION (\d+)(\d\d)(\d\d)", header)
        self.version = ".".join(str(int(part)) for part in parts)

    def export_sources(self) -> None:
        for folder in ("bindings", "cmake", "docs", "include"):
            copy(self, "*", self._checkout / folder, Path(self.export_sources_folder, folder))
        for name in ("CMakeLists.txt", "LICENSE", "README.md"):
            copy(self, name, self._checkout, self.export_sources_folder, excludes="*/*")

    def layout(self) -> None:
        cmake_layout(self)

    def package_id(self) -> None:
        self.info.clear()

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        # The switch is the consumer's to set. Off, this build neither needs NVTX nor fetches it.
        for option in ("", "_BUILD_TESTS", "_BUILD_EXAMPLES", "_BUILD_TOOLS"):
            toolchain.cache_variables[f"X3D2_NVTX{option}"] = False
        toolchain.cache_variables["CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit"] = True
        toolchain.cache_variables["CMAKE_INSTALL_DATADIR"] = "share"
        toolchain.generate()

    def build(self) -> None:
        CMake(self).configure()

    def package(self) -> None:
        CMake(self).install()
        copy(self, "LICENSE", self.source_folder, Path(self.package_folder, "licenses"))

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        # Conan could not generate our targets, some of which the consumer compiles.
        self.cpp_info.builddirs = ["share/cmake/x3d2_nvtx"]
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.set_property("cmake_file_name", "x3d2_nvtx")
        self.cpp_info.set_property("cmake_target_name", "x3d2::nvtx")
        # For generators other than CMake's.
        self.cpp_info.defines = ["X3D2_NVTX=1"]
        if self.settings.os == "Linux":
            self.cpp_info.system_libs = ["dl"]
