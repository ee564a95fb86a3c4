// One wrapper for each name that a call of calls.txt is linked under.
#include "recorder/mpi/wrappers.h"

#include <stddef.h>

#define BRACED(...) \
  { __VA_ARGS__ }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators and lists.
#define WRAPPER(linked_as, name, pattern, parameters, arguments)                                  \
  __attribute__((visibility("default"))) int linked_as parameters {                               \
    static struct symbol symbol = {#linked_as, &call_##name, pattern, NULL, NULL};                \
    return forward(&symbol, __builtin_return_address(0), (word[most_arguments])BRACED arguments); \
  }

// The PMPI name catches a program that defines the MPI name itself. It is also how Open MPI's
// Fortran goes on to its C, so only C's arguments need to be understood.
//
// mpif.h and the mpi module link to the first two Fortran names, and mpi_f08 to the rest. Names
// with no underscore at the end are left alone, since a program's own C function may have one.
#define CALL(name, pattern, c_parameters, c_arguments, lower, parameters, arguments) \
  static struct x3d2_prof_mpi_call call_##name = {#name, NULL, 0};                   \
  WRAPPER(name, name, pattern, c_parameters, c_arguments)                            \
  WRAPPER(P##name, name, pattern, c_parameters, c_arguments)                         \
  WRAPPER(lower##_, name, pattern_none, parameters, arguments)                       \
  WRAPPER(lower##__, name, pattern_none, parameters, arguments)                      \
  WRAPPER(lower##_f08_, name, pattern_none, parameters, arguments)                   \
  WRAPPER(lower##_f08ts_, name, pattern_none, parameters, arguments)                 \
  WRAPPER(lower##_f08ts_large_, name, pattern_none, parameters, arguments)
// NOLINTEND(bugprone-macro-parentheses)
#include "calls.inc"
