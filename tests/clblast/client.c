#include <clblast_c.h>
#include <clblast_half.h>

CLBlastStatusCode halve(cl_mem x, size_t size, cl_command_queue queue) {
  return CLBlastHscal(size, FloatToHalf(0.5F), x, 0, 1, &queue, NULL);
}
