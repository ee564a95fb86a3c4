#pragma once

#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <system_error>

namespace examples {

// A fault in the command line. It exits with 2, any other failure with 1.
struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One line on standard error, even if the text quotes a file name that holds control codes.
inline void say(char const* program, std::string text) {
  for (char& letter : text) {
    if (static_cast<unsigned char>(letter) < ' ' || letter == '\x7f') letter = '?';
  }
  std::fprintf(stderr, "%s: %s\n", program, text.c_str());
}

// Flushed, so that a batch job's log is current and a full disk is noticed.
inline void print_line(std::string const& text) {
  if (std::puts(text.c_str()) == EOF || std::fflush(stdout) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot write to standard output"};
  }
}

}  // namespace examples
