#pragma once

#include <string>
#include <vector>

#include "model/diagnostic.hpp"

namespace x3d2::prof {

/// A sentence for each, and none twice.
std::vector<std::string> sentences_of(std::vector<diagnostic> const& notes);

}  // namespace x3d2::prof
