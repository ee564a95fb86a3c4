// SPDX-License-Identifier: BSD-3-Clause
// From a function's signature, as g++ or Clang spells it, to its qualified name.
#pragma once

#include <x3d2/nvtx/detail/config.hpp>

#include <cstddef>
#include <string_view>

X3D2_NVTX_DETAIL_BEGIN_HIDDEN

/// `fluid::solver::step`, with no return type, parameters, template arguments or unnamed
/// namespace, so that it is the same under both compilers. A very long one is cut.
class qualified_name {
 public:
  X3D2_NVTX_DETAIL_RARE explicit qualified_name(std::string_view signature) noexcept
      : rest_{signature} {
    while (!rest_.empty() && read_piece()) {
    }
  }

  [[nodiscard]] std::string_view text() const noexcept { return {text_, size_}; }

 private:
  static bool is_in_word(char letter) noexcept {
    return letter == '_' || letter == '$' || (letter >= '0' && letter <= '9') ||
           ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || (letter & 0x80) != 0;
  }

  [[nodiscard]] bool sees(std::string_view start) const noexcept {
    return rest_.size() >= start.size() && std::string_view{rest_.data(), start.size()} == start;
  }

  bool skip(std::string_view start) noexcept {
    bool const seen = sees(start);
    if (seen) rest_.remove_prefix(start.size());
    return seen;
  }

  void append(std::string_view piece) noexcept {
    for (char const letter : piece) {
      if (size_ < sizeof text_) text_[size_++] = letter;
    }
  }

  std::string_view take(std::size_t size) noexcept {
    std::string_view const taken{rest_.data(), size};
    rest_.remove_prefix(size);
    return taken;
  }

  /// From an opening bracket past its match. Inside parentheses, `<` and `>` may be operators.
  std::string_view take_brackets() noexcept {
    std::size_t end = 0;
    int parentheses = 0;
    int angles = 0;
    do {
      char const letter = rest_[end++];
      parentheses += (letter == '(') - (letter == ')');
      if (parentheses == 0) angles += (letter == '<') - (letter == '>');
    } while (end < rest_.size() && (parentheses > 0 || angles > 0));
    return take(end);
  }

  /// What follows the word `operator`, up to its parameters.
  void read_operator() noexcept {
    bool const names_a_type = sees(" ");
    if (sees("()")) append(take(2));
    while (!rest_.empty() && !sees("("))
      append(names_a_type && sees("<") ? take_brackets() : take(1));
  }

  /// After a function or a lambda. True if it is only the scope of what follows.
  bool read_scope() noexcept {
    while (skip(" const") || skip(" volatile") || skip(" mutable") || skip(" &") || skip("&")) {
    }
    return sees("::");
  }

  /// False at the end of the name.
  bool read_piece() noexcept {
    if (skip("{anonymous}::") || skip("(anonymous namespace)::")) return true;
    if (sees("<lambda") || sees("(anonymous class)::operator()") || sees("(lambda")) {
      take_brackets();
      append("lambda");
      if (skip("::operator()") && sees("(")) take_brackets();
      return read_scope();
    }
    if (sees("<unnamed") || sees("(anonymous ") || sees("(unnamed ")) {
      take_brackets();
      append("unnamed");
    } else if (sees("<")) {
      take_brackets();
    } else if (sees("(") && size_ != 0) {
      take_brackets();
      return read_scope();
    } else if (is_in_word(rest_.front())) {
      read_word();
    } else if (sees(":") || sees("~")) {
      append(take(1));
    } else {
      take(1);
      size_ = 0;  // all so far was the return type
    }
    return true;
  }

  void read_word() noexcept {
    std::size_t end = 0;
    while (end < rest_.size() && is_in_word(rest_[end])) ++end;
    std::string_view const word = take(end);
    if (word == "decltype") {
      skip(" ");
      if (sees("(")) take_brackets();
      return;
    }
    append(word);
    if (word == "operator") read_operator();
  }

  std::string_view rest_;
  std::size_t size_ = 0;
  char text_[512] = {};
};

X3D2_NVTX_DETAIL_END_HIDDEN
