// The MPI calls that ask whether something has happened, and return at once.
#pragma once

#include <string_view>
#include <utility>

namespace x3d2::prof::recorder {

/// The place of the argument that a poll sets to zero if it finds nothing, which is the same in C
/// and in Fortran. Zero for any other call.
inline int flag_argument_of(std::string_view call) noexcept {
  for (auto const& [poll, place] : {std::pair{"MPI_Test", 1},
                                    {"MPI_Testall", 2},
                                    {"MPI_Testany", 3},
                                    {"MPI_Testsome", 2},
                                    {"MPI_Request_get_status", 1},
                                    {"MPI_Iprobe", 3},
                                    {"MPI_Improbe", 3},
                                    {"MPI_Win_test", 1}}) {
    if (call == poll) return place;
  }
  return 0;
}

}  // namespace x3d2::prof::recorder
