#pragma once

#include <optional>

#include "model/row_tree.hpp"

namespace x3d2::prof {

/// Bytes or operations over the time that they took. With several threads or ranks, that of one.
struct rate {
  double per_second;
  unit of;
  bool over_gpu_time;  ///< Otherwise over the host's time in the range.
};

/// For copies on the GPU, and for ranges whose every call gave a payload of one unit.
std::optional<rate> rate_of(kind of, statistics const& measured);

/// Also for MPI calls, whose payloads are their messages, unless they only start a transfer.
std::optional<rate> rate_of(row_tree::row const& row);

}  // namespace x3d2::prof
