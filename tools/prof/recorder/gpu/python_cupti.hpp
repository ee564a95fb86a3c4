// Where pip and conda put CUPTI, which is on no search path.
#pragma once

#include <dlfcn.h>
#include <glob.h>
#include <sys/auxv.h>

#include <string>
#include <vector>

namespace x3d2::prof::recorder::gpu {

/// The copies in the environment that holds `file` in its folder `place`. A file in any other
/// folder is in no environment, and what lies above it may be anybody's.
inline void add_cupti_around(std::string const& file, std::string const& place,
                             std::vector<std::string>& found) {
  std::size_t const end = file.rfind(place);
  if (end == std::string::npos || end + place.size() != file.rfind('/') + 1) return;
  std::string root;
  for (char const letter : file.substr(0, end + 1)) {
    if (letter != '/') root += '\\';  // The folder's name is no pattern.
    root += letter;
  }

  for (char const* name : {"/libcupti.so.13", "/libcupti.so.12"}) {
    for (char const* folder : {"lib*/python3*/*-packages/nvidia/*/lib", "nvidia/*/lib", "lib"}) {
      glob_t matches{};
      if (glob((root + folder + name).c_str(), 0, nullptr, &matches) == 0) {
        found.insert(found.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
      }
      globfree(&matches);
    }
  }
}

/// Those of the program's environment, then those of the one that the wheel is installed in.
inline std::vector<std::string> cupti_of_python_environments() {
  std::vector<std::string> found;
  // As it was started: /proc/self/exe would follow a virtual environment's link out of it.
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes an address.
  if (auto const* program = reinterpret_cast<char const*>(getauxval(AT_EXECFN))) {
    add_cupti_around(program, "/bin/", found);
  }
  if (Dl_info recorder{}; dladdr(reinterpret_cast<void*>(&add_cupti_around), &recorder) != 0) {
    add_cupti_around(recorder.dli_fname, "/libexec/x3d2-nvtx/", found);
  }
  return found;
}

}  // namespace x3d2::prof::recorder::gpu
