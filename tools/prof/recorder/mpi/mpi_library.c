#include "recorder/mpi/mpi_library.h"

#include <dlfcn.h>
#include <stdlib.h>

static struct mpi_constants const open_mpi = {.in_place = 1,
                                              .status_ignore = 0,
                                              .proc_null = -2,
                                              .root = -4,
                                              .cartesian = 1,
                                              .graph = 2,
                                              .source_in_status = 0};
static struct mpi_constants const mpich = {.has_int_handles = true,
                                           .in_place = (word)-1,
                                           .status_ignore = 1,
                                           .proc_null = -1,
                                           .root = -3,
                                           .cartesian = 2,
                                           .graph = 1,
                                           .source_in_status = 2};

// dlsym also looks in the module's dependencies.
static void* own_symbol(void* module, void const* base, char const* name) {
  void* const found = dlsym(module, name);
  Dl_info place;
  return found && dladdr(found, &place) && place.dli_fbase == base ? found : NULL;
}

static bool identify(void* module, struct mpi_library* mpi) {
  if (own_symbol(module, mpi->base, "ompi_mpi_byte")) {
    enum { byte_in_fortran = 1 };
    word (*const type_f2c)(int) = __extension__(word(*)(int)) dlsym(module, "PMPI_Type_f2c");
    if (!type_f2c) return false;
    mpi->constants = open_mpi;
    mpi->byte = type_f2c(byte_in_fortran);
    return true;
  }
  mpi->constants = mpich;
  mpi->byte = 0x4c00010d;
  return own_symbol(module, mpi->base, "MPIR_Dup_fn");  // Its mpi.h has this as MPI_DUP_FN.
}

static bool find_queries(void* module, struct mpi_library* mpi) {
#define FIND(member, name) \
  (mpi->member = __extension__(__typeof__(mpi->member)) dlsym(module, "PMPI_" name))
  return FIND(type_size, "Type_size_x") && FIND(get_elements, "Get_elements_x") &&
         FIND(comm_rank, "Comm_rank") && FIND(comm_size, "Comm_size") &&
         FIND(comm_remote_size, "Comm_remote_size") && FIND(comm_test_inter, "Comm_test_inter") &&
         FIND(topo_test, "Topo_test") && FIND(cartdim_get, "Cartdim_get") &&
         FIND(cart_shift, "Cart_shift") && FIND(graph_neighbors_count, "Graph_neighbors_count") &&
         FIND(dist_graph_neighbors_count, "Dist_graph_neighbors_count");
#undef FIND
}

struct mpi_library const* mpi_library_of(void const* function) {
  static struct mpi_library const* latest;
  Dl_info place;
  if (!dladdr(function, &place)) return NULL;
  for (struct mpi_library const* known = __atomic_load_n(&latest, __ATOMIC_ACQUIRE); known;
       known = known->earlier) {
    if (known->base == place.dli_fbase) return known;
  }
  void* const module = dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  if (!module) return NULL;
  struct mpi_library found = {.base = place.dli_fbase};
  struct mpi_library* const added =
      identify(module, &found) && find_queries(module, &found) ? malloc(sizeof found) : NULL;
  if (!added) {
    dlclose(module);
    return NULL;
  }
  *added = found;
  while (!__atomic_compare_exchange_n(&latest, &added->earlier, added, true, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
  return added;
}
