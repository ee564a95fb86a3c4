// Many iterations in one pass over memory.
//
// The grid is cut into tiles. A tile is widened by one cell for each iteration and its rim is held
// fixed; the error of that creeps inward one cell an iteration, and never reaches the tile proper.
// Within a tile a wavefront moves down the rows, each iteration one row behind the one before, so
// all but the first read and the last write stay in cache.
#include <algorithm>

#include "jacobi/cpu/backend.hpp"
#include "jacobi/cpu/kernels.hpp"

namespace jacobi::cpu {
namespace {

constexpr index_t line = 8;             // doubles in a cache line
constexpr index_t widened_width = 512;  // without the rim
constexpr index_t tile_height = 512;
constexpr index_t rows_per_step = 4;  // so that an iteration finds most of its input in L1

// The rows of the wavefront. Two layers are enough: when an iteration overwrites a row of the one
// two before it, the one between has just finished with that row.
struct alignas(line * sizeof(double)) wavefront {
  static constexpr index_t height = 32;  // a power of two
  static_assert(height >= deepest_pass + rows_per_step + 2);

  static constexpr index_t pitch = widened_width + 2 * line;
  // Were the layers whole pages apart, the processor would take each load for one of the value just
  // stored, and stall. That costs a third of the speed.
  static constexpr index_t half_a_page = 256;

  // Starts at the left rim, which is placed so that the first computed cell starts a cache line.
  double* row(int iteration, index_t j) {
    return layers[iteration & 1] + (j & (height - 1)) * pitch + line - 1;
  }

  double layers[2][height * pitch + half_a_page];
};

struct tile {
  row_range rows;
  index_t first_column;
  index_t columns;
};

double advance_tile(slab const& grid, double const* current, double* next, int iterations,
                    tile const& target, wavefront& front) {
  index_t const top = std::max<index_t>(target.rows.first - iterations, 0);
  index_t const bottom = std::min(target.rows.end() - 1 + iterations, grid.rows - 1);
  index_t const left = std::max<index_t>(target.first_column - iterations, 0);
  index_t const right =
      std::min(target.first_column + target.columns - 1 + iterations, grid.nx - 1);
  index_t const width = right - left - 1;

  auto const row_after = [&](int iteration, index_t j) -> double const* {
    bool const unchanged = iteration == 0 || j == top || j == bottom;
    return unchanged ? current + j * grid.nx + left : front.row(iteration, j);
  };

  // Each iteration asks for its share of the rows that come next, so memory works meanwhile.
  // Unless this is inlined, GCC finds that it has no effect and drops it.
  index_t const share = ceil_div(width + 2, line * iterations) * line;
  auto const prefetch = [&](double const* cells, index_t first, int iteration)
      __attribute__((always_inline)) {
    index_t const end = std::min(iteration * share, width + 2);
    for (index_t j = std::max(first, top); j < std::min(first + rows_per_step, bottom); ++j) {
      for (index_t i = (iteration - 1) * share; i < end; i += line) {
        __builtin_prefetch(cells + j * grid.nx + left + i, 0, 2);
      }
    }
  };

  double residual = 0;
  for (index_t lead = top; lead - iterations < target.rows.end(); lead += rows_per_step) {
    for (int iteration = 1; iteration <= iterations; ++iteration) {
      prefetch(current, lead + rows_per_step, iteration);
      prefetch(next, lead - iterations, iteration);
      index_t const margin = iterations - iteration;  // rows that later iterations still need
      index_t const first = std::max({lead - iteration, target.rows.first - margin, top + 1});
      index_t const end =
          std::min({lead - iteration + rows_per_step, target.rows.end() + margin, bottom});
      for (index_t j = first; j < end; ++j) {
        double const* above = row_after(iteration - 1, j - 1);
        double const* centre = row_after(iteration - 1, j);
        double const* below = row_after(iteration - 1, j + 1);
        if (iteration < iterations) {
          double* out = front.row(iteration, j);
          out[0] = centre[0];
          out[width + 1] = centre[width + 1];
          update_row(above + 1, centre + 1, below + 1, out + 1, width);
        } else {
          index_t const skip = target.first_column - left;
          double* out = next + j * grid.nx + target.first_column;
          residual =
              std::max(residual, update_row_with_residual(above + skip, centre + skip, below + skip,
                                                          out, target.columns));
        }
      }
    }
  }
  return residual;
}

}  // namespace

double blocked_pass(slab const& grid, double const* current, double* next, int iterations) {
  index_t const tile_width = widened_width - 2 * index_t{iterations - 1};
  index_t const across = ceil_div(grid.nx - 2, tile_width);
  index_t const down = ceil_div(grid.updated.count, tile_height);

  double residual = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : residual) if (across * down > 1)
  for (index_t number = 0; number < across * down; ++number) {
    thread_local auto const front = std::make_unique<wavefront>();
    index_t const j = grid.updated.first + number / across * tile_height;
    index_t const i = 1 + number % across * tile_width;
    tile const target{{j, std::min(tile_height, grid.updated.end() - j)},
                      i,
                      std::min(tile_width, grid.nx - 1 - i)};
    residual = std::max(residual, advance_tile(grid, current, next, iterations, target, *front));
  }
  return residual;
}

}  // namespace jacobi::cpu
