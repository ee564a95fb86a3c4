// multiply_files M N K: reads the FP32 matrices `a` and `b` from the current folder, and writes
// their product twice, as `tensor` and `cublas`. The example itself takes only random input.
#include <cublas_v2.h>

#include <fstream>
#include <vector>

#include "common/cuda.hpp"
#include "matmul/kernels.hpp"

namespace {

using examples::check;
using examples::index_t;

auto read_matrix(char const* name, index_t count) {
  std::vector<char> bytes(examples::bytes_of<float>(count));
  std::ifstream file{name, std::ios::binary};
  file.exceptions(std::ios::failbit);
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  auto matrix = examples::allocate_on_device<float>(count);
  check(cudaMemcpy(matrix.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice), "upload");
  return matrix;
}

void write_matrix(char const* name, float const* matrix, index_t count) {
  std::vector<char> bytes(examples::bytes_of<float>(count));
  check(cudaMemcpy(bytes.data(), matrix, bytes.size(), cudaMemcpyDeviceToHost), "download");
  std::ofstream file{name, std::ios::binary};
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  int const m = std::stoi(argv[1]);
  int const n = std::stoi(argv[2]);
  int const k = std::stoi(argv[3]);
  auto const a = read_matrix("a", index_t{m} * k);
  auto const b = read_matrix("b", index_t{k} * n);
  auto const c = examples::allocate_on_device<float>(index_t{m} * n);

  auto const workspace =
      examples::allocate_on_device<std::byte>(matmul::tensor_workspace_bytes(m, n, k));
  check(matmul::launch_tensor({a.get(), b.get(), m, n, k}, c.get(), workspace.get()), "multiply");
  write_matrix("tensor", c.get(), index_t{m} * n);

  float const one = 1;
  float const zero = 0;
  cublasHandle_t handle = nullptr;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS ||
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.get(), n, a.get(), k, &zero,
                  c.get(), n) != CUBLAS_STATUS_SUCCESS) {
    return 1;
  }
  write_matrix("cublas", c.get(), index_t{m} * n);
}
