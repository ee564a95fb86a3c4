#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jacobi/problem.hpp"

namespace jacobi {

enum class kernel { reference, fused, blocked };
enum class processor { automatic, cuda, cpu };
enum class snapshot_path { host_staged, device_packed, gpu_aware };
enum class snapshot_format { npy, bp };

constexpr char const* name_of(kernel which) {
  constexpr char const* names[] = {"reference", "fused", "blocked"};
  return names[static_cast<int>(which)];
}

struct snapshot_options {
  index_t every = 0;  // 0: none
  index_t stride = 1;
  snapshot_format format = snapshot_format::npy;
  snapshot_path path = snapshot_path::device_packed;
  std::string directory = ".";
};

// A rank with two neighbours also needs three places: for its interior, and for each edge.
constexpr int longest_queue = 3;

struct options {
  index_t nx = 0;  // 0: the back end's default
  index_t ny = 0;
  index_t iterations = 1000;
  double tolerance = 1e-6;
  initial_state init = initial_state::edge;
  processor backend = processor::automatic;
  std::vector<kernel> kernels;
  snapshot_options snapshots;
  std::string output;
  std::string image;
  std::size_t queue = longest_queue;
  bool bandwidth = false;
  bool json = false;
};

// Returns nothing after --help. Throws examples::usage_error.
std::optional<options> parse_options(int argc, char** argv, bool print_help);

}  // namespace jacobi
