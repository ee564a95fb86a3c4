// The recorder's side of `run --mpi`: each call becomes a range in the domain MPI.
#include "recorder/mpi/hooks.h"
#include "recorder/mpi/polls.hpp"
#include "recorder/process.hpp"

namespace x3d2::prof::recorder {
namespace {

name const& name_of(x3d2_prof_mpi_call& call) {
  if (!live::observe(call.interned)) {
    static allowance despite_runaway_names;
    name const& domain = intern(nullptr, mpi_domain, &despite_runaway_names);
    live::publish(call.flag_argument, flag_argument_of(call.name));
    live::publish<void const*>(call.interned, &intern(&domain, call.name, &despite_runaway_names));
  }
  return *static_cast<name const*>(live::observe(call.interned));
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" bool x3d2_prof_mpi_enter(x3d2_prof_mpi_call* call) {
  if (!live::observe(call->interned) && !attach()) return false;
  return with_log([&](thread_log& log) {
    name const& label = name_of(*call);
    if (!label.domain) return false;  // Past the limit on names.
    if (log.try_push(label.domain, label, {}) < 0) log.push(label.domain, label, {});
    log.set_polling(false);
    return true;
  });
}

extern "C" void x3d2_prof_mpi_leave(x3d2_prof_mpi_call const* call,
                                    x3d2_prof_mpi_messages const* moved, bool found_nothing) {
  with_log([&](thread_log& log) {
    name const* const domain = static_cast<name const*>(call->interned)->domain;
    log.pop_call(domain, *moved);
    log.set_polling(found_nothing);
  });
}

#pragma GCC visibility pop

}  // namespace x3d2::prof::recorder
