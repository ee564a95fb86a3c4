#include "matmul/options.hpp"

#include "common/command_line.hpp"

namespace matmul {

std::optional<options> parse_options(int argc, char** argv) {
  // cuBLAS counts in int, and the kernels round sizes up to whole tiles.
  auto const count = examples::whole_number(1, 2'000'000'000);
  options chosen;
  int size = chosen.m;
  std::string name = "all";

  CLI::App app{"Computes C = A B in FP32 on a GPU, with NVTX ranges.", "matmul"};
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  auto* square = app.add_option("--size", size, "M, N and K at once")->capture_default_str();
  auto* m = app.add_option("--m", chosen.m, "Rows of A and C")->excludes(square);
  auto* n = app.add_option("--n", chosen.n, "Columns of B and C")->excludes(square);
  auto* k = app.add_option("--k", chosen.k, "Columns of A and rows of B")->excludes(square);
  m->needs(n, k);
  n->needs(m);
  k->needs(m);
  app.add_option("--kernel", name, "Which to run")
      ->transform(examples::one_of({"naive", "tiled", "tuned", "tensor", "cublas", "all"}))
      ->capture_default_str();
  app.add_option("--repeat", chosen.repeat, "Timed runs; the median is shown")
      ->transform(examples::whole_number(1, 1'000'000))
      ->capture_default_str();
  app.add_flag("--json", chosen.json, "Print only one JSON object for each kernel");
  for (auto* option : {square, m, n, k}) option->transform(count);
  if (!examples::parse(app, argc, argv)) return std::nullopt;

  if (m->empty()) chosen.m = chosen.n = chosen.k = size;
  for (kernel const each :
       {kernel::naive, kernel::tiled, kernel::tuned, kernel::tensor, kernel::cublas}) {
    if (name == "all" || name == name_of(each)) chosen.kernels.push_back(each);
  }
  return chosen;
}

}  // namespace matmul
