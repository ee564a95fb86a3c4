#include "jacobi/options.hpp"

#include "common/command_line.hpp"

namespace jacobi {
namespace {

using examples::one_of;
using examples::whole_number;

constexpr index_t largest_count = 1'000'000'000'000;

std::string check_tolerance(std::string const& text) {
  if (examples::to_number(text).value_or(-1) >= 0) return {};
  return fmt::format("'{}' is not a number of 0 or more, such as 1e-6", text);
}

std::string check_path(std::string const& text) { return text.empty() ? "the name is empty" : ""; }

std::vector<kernel> kernels_named(std::string const& name) {
  std::vector<kernel> kernels;
  for (kernel const each : {kernel::reference, kernel::fused, kernel::blocked}) {
    if (name == "all" || name == name_of(each)) kernels.push_back(each);
  }
  return kernels;
}

}  // namespace

std::optional<options> parse_options(int argc, char** argv, bool print_help) {
  options chosen;
  index_t size = 0;
  std::string init = "edge";
  std::string backend = "auto";
  std::string kernel_name = "blocked";
  std::string format = "npy";
  std::string path = "device-packed";

  CLI::App app{"Solves Laplace's equation by Jacobi iteration, with NVTX ranges.", "jacobi"};
  app.footer(JACOBI_HAS_MPI ? "Under mpirun, the ranks share the rows." : "This build has no MPI.");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  auto const add_count = [&](char const* name, index_t& value, index_t least, char const* help) {
    return app.add_option(name, value, help)->transform(whole_number(least, largest_count));
  };
  auto const add_choice = [&](char const* name, std::string& value,
                              std::vector<std::string> const& words, char const* help) {
    return app.add_option(name, value, help)->transform(one_of(words))->capture_default_str();
  };

  auto* square = add_count("--size", size, 3, "Cells a side [16384 on a GPU, 2048 on a CPU]");
  auto* nx = add_count("--nx", chosen.nx, 3, "Columns, border included")->excludes(square);
  auto* ny = add_count("--ny", chosen.ny, 3, "Rows, border included")->excludes(square);
  nx->needs(ny);
  ny->needs(nx);
  add_count("--iterations", chosen.iterations, 0, "Stop after this many")->capture_default_str();
  app.add_option("--tolerance", chosen.tolerance, "Stop once no cell changes by more than this")
      ->check(check_tolerance)
      ->capture_default_str();
  add_choice("--init", init, {"edge", "random"}, "A hot left edge, or the same noise on each run");
  add_choice("--backend", backend, {"auto", "cuda", "cpu"}, "auto takes a GPU if there is one");
  add_choice("--kernel", kernel_name, {"reference", "fused", "blocked", "all"},
             "Two loops an iteration, one pass an iteration, or many iterations a pass");
  app.add_option("--queue", chosen.queue, "Passes of blocked in flight; 1 waits for each residual")
      ->transform(whole_number(1, longest_queue))
      ->capture_default_str();
  app.add_option("--output", chosen.output, "Write the final grid as .npy")->check(check_path);
  app.add_option("--image", chosen.image,
                 JACOBI_HAS_PNG ? "Write a heat map as .png" : "This build has no libpng")
      ->check(check_path);

  snapshot_options& snapshots = chosen.snapshots;
  auto* every = add_count("--snapshot-every", snapshots.every, 1,
                          "Write a snapshot each time this many iterations have run");
  add_count("--snapshot-stride", snapshots.stride, 1, "Keep one row and column in this many")
      ->capture_default_str()
      ->needs(every);
  add_choice("--snapshot-format", format, {"npy", "bp"},
             JACOBI_HAS_ADIOS2 ? "Files snapshot_NNNNNN.npy, or the steps of ADIOS2's snapshots.bp"
                               : "Files snapshot_NNNNNN.npy; this build has no ADIOS2 for bp")
      ->needs(every);
  add_choice("--snapshot-path", path, {"host-staged", "device-packed", "gpu-aware"},
             "Pack after the copy to the host, or before it, or leave the copy to ADIOS2")
      ->needs(every);
  app.add_option("--snapshot-dir", snapshots.directory, "Where snapshots go; made if missing")
      ->check(check_path)
      ->capture_default_str()
      ->needs(every);

  app.add_flag("--bandwidth", chosen.bandwidth, "Compare each kernel's GB/s with a plain copy's");
  app.add_flag("--json", chosen.json, "Print only one JSON object for each kernel");
  if (!examples::parse(app, argc, argv, print_help)) return std::nullopt;

  if (size != 0) chosen.nx = chosen.ny = size;
  if (init == "random") chosen.init = initial_state::random;
  if (backend != "auto") chosen.backend = backend == "cuda" ? processor::cuda : processor::cpu;
  if (path == "host-staged") snapshots.path = snapshot_path::host_staged;
  if (path == "gpu-aware") snapshots.path = snapshot_path::gpu_aware;
  if (format == "bp") snapshots.format = snapshot_format::bp;
  chosen.kernels = kernels_named(kernel_name);
  return chosen;
}

}  // namespace jacobi
