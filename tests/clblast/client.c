#include <clblast_c.h>
#include <clblast_half.h>

#if CL_TARGET_OPENCL_VERSION != 110 || !defined(CL_USE_DEPRECATED_OPENCL_1_2_APIS)
#error "the defaults are not CLBlast's"
#endif

CLBlastStatusCode halve(cl_mem x, size_t size, cl_command_queue queue) {
  return CLBlastHscal(size, FloatToHalf(0.5F), x, 0, 1, &queue, NULL);
}
