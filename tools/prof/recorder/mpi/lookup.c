// Finds the function that a wrapper hides.
//
// That is the next definition of the same name, rather than the PMPI one, so that another MPI tool
// keeps working, and so does a serial stand-in for MPI that has no PMPI.
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

#include "recorder/mpi/mpi_library.h"

// Looks in a loaded module and its dependencies. The module that answers stays loaded for good.
static void* definition_in(char const* path, char const* name) {
  static char const in_wrappers;
  void* const module = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (!module) return NULL;
  void* const found = dlsym(module, name);
  Dl_info theirs, ours;
  if (found && dladdr(found, &theirs) && dladdr(&in_wrappers, &ours) &&
      theirs.dli_fbase != ours.dli_fbase) {
    return found;
  }
  dlclose(module);
  return NULL;
}

struct module_query {
  size_t index;
  char const* path;
};

static int take_path(struct dl_phdr_info* module, size_t size, void* data) {
  (void)size;
  struct module_query* const query = data;
  query->path = module->dlpi_name;
  return query->index-- == 0;
}

// Python and other hosts of plug-ins load an MPI outside the global scope, and may load several.
static void* local_definition(char const* name, void const* caller) {
  Dl_info calling;
  void* found = dladdr(caller, &calling) ? definition_in(calling.dli_fname, name) : NULL;
  // After a tail call, the caller's address is in some other module. One walk for each module,
  // because dlopen inside dl_iterate_phdr would take the loader's locks in the wrong order.
  for (size_t index = 0; !found; ++index) {
    struct module_query query = {index, NULL};
    if (!dl_iterate_phdr(take_path, &query)) break;
    found = definition_in(query.path, name);
  }
  return found;
}

struct definition find_definition(struct symbol* symbol, void const* caller) {
  void* const known = symbol->function;
  if (known) return (struct definition){known, symbol->library};

  enum { remembered_sites = 31 };
  static _Thread_local struct call_site {
    struct symbol const* symbol;
    void const* caller;
    struct definition found;
  } sites[remembered_sites];
  struct call_site* const site = &sites[((word)caller + (word)symbol) % remembered_sites];
  if (site->symbol == symbol && site->caller == caller && site->found.function) return site->found;

  void* const global = dlsym(RTLD_NEXT, symbol->name);
  struct definition found = {global ? global : local_definition(symbol->name, caller), NULL};
  if (found.function && symbol->messages != pattern_none) {
    found.library = mpi_library_of(found.function);
  }
  dlerror();  // The misses are not for the program to see.
  if (global) {
    symbol->library = found.library;
    symbol->function = global;
  } else {
    *site = (struct call_site){symbol, caller, found};
  }
  return found;
}
