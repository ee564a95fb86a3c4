#include <x3d2/nvtx.h>

#include <stdio.h>

int main(void) {
  x3d2_nvtx_attributes const write = {"io", 0x76b900, 2, X3D2_NVTX_PAYLOAD_UINT64, {4096}};
  void (*const push)(char const*) = x3d2_nvtx_push;
  x3d2_nvtx_range request = x3d2_nvtx_start_in("io", "request");

  x3d2_nvtx_push("step");
  x3d2_nvtx_push_with("write", &write);
  x3d2_nvtx_pop();
  x3d2_nvtx_pop_in("io");
  x3d2_nvtx_end(&request);
  x3d2_nvtx_end(&request);
  x3d2_nvtx_end(NULL);

  push(NULL);
  x3d2_nvtx_mark_with("signed", &(x3d2_nvtx_attributes){.payload_type = X3D2_NVTX_PAYLOAD_INT64,
                                                        .payload.as_int64 = -7});
  x3d2_nvtx_counter("residual", 0.5);
  printf("%d %d", x3d2_nvtx_enabled(), (int)x3d2_nvtx_status());
  x3d2_nvtx_set_enabled(0);
  x3d2_nvtx_mark("switched off");
  x3d2_nvtx_pop();
  return 0;
}
