// The C library's own functions, behind those of interposers.cpp.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <csignal>

namespace x3d2::prof::recorder::c_library {

/// It has no constructor to run, since other libraries' constructors may use it first.
template <class Function>
class next_definition {
 public:
  explicit constexpr next_definition(char const* name) noexcept : name_{name} {}

  Function* get() noexcept {
    if (!address_) address_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
    return address_;
  }

 private:
  char const* name_;
  std::atomic<Function*> address_{nullptr};
};

using stack_function = int(stack_t const*, stack_t*);
using mask_function = int(int, sigset_t const*, sigset_t*);
inline next_definition<mask_function> set_thread_mask{"pthread_sigmask"};
inline next_definition<int(int, struct sigaction const*, struct sigaction*)> set_action{
    "sigaction"};

}  // namespace x3d2::prof::recorder::c_library
