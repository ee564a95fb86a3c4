// Walks a copied stack with libdw, by the tables that compilers write for exceptions.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/stack_format.hpp"

namespace x3d2::prof {

class unwinder {
 public:
  static constexpr std::size_t most_frames = 256;

  /// Gives a module's path, `[vdso]`, or nothing if its file cannot be trusted.
  using module_finder = std::function<std::string(sampling::name_index)>;

  struct function {
    std::uint64_t file_offset;  ///< Where it begins. Zero if it has no symbol.
    sampling::name_index module;
  };

  struct stack {
    std::vector<function> functions;  ///< Innermost first, and never empty.
    bool is_whole;                    ///< The last says that it has no caller.
  };

  explicit unwinder(module_finder const& path_of);
  ~unwinder();

  /// Nothing in `copy` is trusted.
  stack unwind(sampling::stack_copy const& copy);

 private:
  class session;
  std::unique_ptr<session> session_;
};

}  // namespace x3d2::prof
