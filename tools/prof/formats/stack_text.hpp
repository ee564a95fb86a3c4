// Sampled functions, threads and stacks as a person or a flame graph reads them.
#pragma once

#include <string>

#include "model/samples.hpp"

namespace x3d2::prof {

/// Stands in the place of the callers that were not found.
inline constexpr char const* cut_short_text = "(cut short)";
inline constexpr char const* system_time_text = "(system time)";
inline constexpr char const* other_threads_text = "(other threads)";

/// Without a symbol, its module in brackets: `[libgomp.so.1]`.
std::string function_text(sampled_function const& function);

/// `rank 1, 4711 (solver)`
std::string thread_text(sampled_thread const& thread);

/// One line for each stack, as `range;function;function count`.
std::string to_folded(cpu_samples const& samples);

}  // namespace x3d2::prof
