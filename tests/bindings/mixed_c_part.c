#include <x3d2/nvtx.h>

void cxx_part(void);

void c_part(void) {
  x3d2_nvtx_push("step");
  cxx_part();
}
