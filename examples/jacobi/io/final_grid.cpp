#include "jacobi/io/final_grid.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "common/messages.hpp"
#include "jacobi/backend.hpp"
#include "jacobi/io/domain.hpp"
#include "jacobi/io/formats.hpp"
#include "jacobi/ranks.hpp"

namespace jacobi {
namespace {

constexpr index_t cells_per_band = 1 << 20;
constexpr index_t longest_image_side = 2048;

bool same_file(std::string const& one, std::string const& other) {
  auto const resolve = [](std::string const& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
  };
  return resolve(one) == resolve(other);
}

}  // namespace

final_grid::final_grid(options const& chosen, partition const& split, backend& grid, ranks& job)
    : chosen_{chosen}, split_{split}, grid_{grid}, job_{job} {
  if (!built_with_png && !chosen.image.empty()) {
    throw examples::usage_error{"--image needs a build with libpng"};
  }
  if (!job.is_root()) return;
  if (!chosen.output.empty()) {
    output_file::require_writable(chosen.output,
                                  static_cast<double>(split.nx * split.ny) * sizeof(double));
  }
  if (!chosen.image.empty()) {
    output_file::require_writable(chosen.image, 0);
    if (!chosen.output.empty() && same_file(chosen.output, chosen.image)) {
      throw std::runtime_error{"--output and --image name the same file"};
    }
  }
}

// Calls receive(values, rows) on the root with every `stride`-th row of the grid, in order.
template <class Receiver>
void final_grid::stream_rows_to_root(index_t stride, Receiver receive) {
  index_t const band = stride == 1 ? ceil_div(cells_per_band, split_.nx) : 1;
  host_array const buffer = grid_.allocate_on_host(band * split_.nx);
  for (int owner = 0; owner < job_.size(); ++owner) {
    sample const part = split_.sample_of(owner, stride);
    for (index_t done = 0; done < part.rows; done += band) {
      row_range const rows{part.first_row + done * stride, std::min(band, part.rows - done)};
      if (owner == job_.rank()) grid_.read_rows(rows, buffer.get());
      job_.send_to_root(owner, buffer.get(), rows.count * split_.nx);
      if (job_.is_root()) receive(buffer.get(), rows.count);
    }
  }
}

void final_grid::write_grid() {
  io_range range{"IO_Output", payload_bytes(split_.nx * split_.ny)};
  std::optional<output_file> file;
  if (job_.is_root()) write_npy_header(file.emplace(chosen_.output), split_.whole_sample(1));
  stream_rows_to_root(1, [&](double const* values, index_t rows) {
    write_npy_values(*file, values, rows * split_.nx);
  });
  if (file) file->commit();
}

void final_grid::write_image() {
  index_t const stride = ceil_div(std::max(split_.nx, split_.ny), longest_image_side);
  sample const shape = split_.whole_sample(stride);
  io_range range{"IO_Image", payload_bytes(shape.size())};
  std::vector<double> kept;
  stream_rows_to_root(stride, [&](double const* values, index_t rows) {
    for (index_t j = 0; j < rows; ++j) {
      for (index_t i = 0; i < split_.nx; i += stride) kept.push_back(values[j * split_.nx + i]);
    }
  });
  if (!job_.is_root()) return;
  output_file file{chosen_.image};
  if constexpr (built_with_png) write_heat_map(file, shape, kept.data());
  file.commit();
}

void final_grid::write() {
  if (!chosen_.output.empty()) write_grid();
  if (!chosen_.image.empty()) write_image();
}

}  // namespace jacobi
