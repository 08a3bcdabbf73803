// The linker prefers these definitions to the OpenCL loader's, to which they pass the calls on.

#include "spy.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "made_up.hpp"

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

test::Spy* spy = nullptr;
thread_local bool is_dry_run = false;

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string source_of(cl_program program) {
  return clgemm::detail::info<std::string>(program, CL_PROGRAM_SOURCE);
}

}  // namespace

namespace test {

Spy::Spy() {
  facts();  // learns the truth before any disguise
  clgemm::release(context_of(queue()));
  clgemm::set_cache_dir("");
  spy = this;
}

Spy::~Spy() {
  spy = nullptr;
  clgemm::release(context_of(queue()));
  clgemm::detail::DiskCache::instance().use(folder_before_);
}

void Spy::disguise_as(const clgemm::detail::DeviceFacts& device) {
  using clgemm::detail::GpuMaker;
  static const std::map<GpuMaker, std::string> vendors = {
      {GpuMaker::other, "Nobody"},     {GpuMaker::amd, "AMD"},     {GpuMaker::apple, "Apple"},
      {GpuMaker::arm, "ARM"},          {GpuMaker::intel, "Intel"}, {GpuMaker::nvidia, "NVIDIA"},
      {GpuMaker::qualcomm, "QUALCOMM"}};
  // Some devices have more local memory than they report, but only when they are known by name.
  const auto local_bytes = std::min(static_cast<cl_ulong>(device.local_bytes),
                                    test::device().getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  const Index group_items = std::min(device.max_group_items, facts().max_group_items);
  // Its limit on loops holds under any disguise.
  const std::string name = is_llvmpipe() ? "llvmpipe" : "Made up";
  device_answers = {
      {CL_DEVICE_VENDOR, vendors.at(device.maker) + '\0'},
      {CL_DEVICE_NAME, name + '\0'},
      {CL_DEVICE_TYPE,
       bytes_of<cl_device_type>(device.is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU)},
      {CL_DEVICE_EXTENSIONS,
       std::string(device.has_double && facts().has_double ? "cl_khr_fp64" : "") + '\0'},
      {CL_DEVICE_SINGLE_FP_CONFIG, bytes_of<cl_device_fp_config>(device.has_fma ? CL_FP_FMA : 0)},
      {CL_DEVICE_LOCAL_MEM_TYPE, bytes_of<cl_uint>(device.has_local_memory ? CL_LOCAL : CL_GLOBAL)},
      {CL_DEVICE_LOCAL_MEM_SIZE, bytes_of(local_bytes)},
      {CL_DEVICE_MAX_COMPUTE_UNITS, bytes_of(device.compute_units)},
      {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, bytes_of(device.vector_bits / 32)},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes_of(static_cast<std::size_t>(group_items))}};
}

void Spy::disguise_as_hopper() { disguise_as_nvidia("Hopper"); }

void Spy::disguise_as_nvidia(const std::string& name, const std::string& extensions) {
  const clgemm::detail::DeviceFacts& device = made_up_devices().at(name);
  disguise_as(device);
  answer(CL_DEVICE_EXTENSIONS, ("cl_nv_device_attribute_query " + extensions).c_str());
  answer(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{48} << 10);
  answer(0x4000, device.nvidia_capability / 10);
  answer(0x4001, device.nvidia_capability % 10);
  answer(CL_DRIVER_VERSION, "555.42");
}

}  // namespace test

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if (spy != nullptr && spy->hides_devices) return CL_DEVICE_NOT_FOUND;
  return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size) {
  if (spy == nullptr || spy->device_answers.count(name) == 0) {
    return REAL(clGetDeviceInfo)(device, name, room, value, size);
  }
  const std::string& answer = spy->device_answers.at(name);
  if (value != nullptr) answer.copy(static_cast<char*>(value), room);
  if (size != nullptr) *size = answer.size();
  return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                      cl_int* status) {
  is_dry_run = spy != nullptr && flags == clgemm::detail::DummyArguments::flags;
  if (spy != nullptr && host == nullptr) {
    if (spy->refuses_scratch) {
      if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
      return nullptr;
    }
    spy->scratch_bytes += bytes;
  }
  return REAL(clCreateBuffer)(context, flags, bytes, host, status);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const std::size_t* lengths, cl_int* status) {
  if (spy == nullptr || count != 1 || lengths != nullptr) {
    return REAL(clCreateProgramWithSource)(context, count, strings, lengths, status);
  }
  ++spy->sources;
  std::string source = spy->prefix + strings[0] + spy->added_source;
  for (const auto& [name, replacement] : spy->replaced_kernels) {
    if (source.find("void " + name + "(") != std::string::npos) source = replacement;
  }
  const char* characters = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &characters, nullptr, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const std::size_t* sizes, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (spy == nullptr || spy->binary.empty()) {
    return REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses,
                                           status);
  }
  spy->loaded_binary.assign(binaries[0], binaries[0] + sizes[0]);
  const char* characters = spy->loaded_source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &characters, nullptr, status);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, std::size_t room, void* value,
                        std::size_t* size) {
  if (spy != nullptr && name == CL_PROGRAM_BINARIES) spy->binary_places = room / sizeof(char*);
  if (spy != nullptr && !spy->binary.empty() && name == CL_PROGRAM_BINARY_SIZES) {
    *static_cast<std::size_t*>(value) = spy->binary.size();
  } else if (spy != nullptr && !spy->binary.empty() && name == CL_PROGRAM_BINARIES) {
    spy->binary.copy(*static_cast<char**>(value), spy->binary.size());
  } else {
    return REAL(clGetProgramInfo)(program, name, room, value, size);
  }
  return CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  if (spy == nullptr) return REAL(clBuildProgram)(program, count, devices, options, notify, data);
  ++spy->builds;
  const bool fails = spy->fails_to_build && spy->fails_to_build(source_of(program), options);
  const cl_int status =
      REAL(clBuildProgram)(program, count, devices, fails ? "-Dreal=?" : options, notify, data);
  spy->failed_builds += status != CL_SUCCESS ? 1 : 0;
  return status;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, std::size_t room, void* value,
                                std::size_t* size) {
  const cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
  if (spy != nullptr && spy->kernel_group_limit > 0 && name == CL_KERNEL_WORK_GROUP_SIZE &&
      value != nullptr) {
    *static_cast<std::size_t*>(value) = spy->kernel_group_limit;
  }
  return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const std::size_t* offset, const std::size_t* global,
                              const std::size_t* local, cl_uint count, const cl_event* after,
                              cl_event* done) {
  if (spy != nullptr && !std::exchange(is_dry_run, false)) {
    if (spy->refuses_launch &&
        spy->refuses_launch(source_of(cl::Kernel(kernel, true).getInfo<CL_KERNEL_PROGRAM>()())))
      return CL_OUT_OF_RESOURCES;
    if (spy->next_launch_status != CL_SUCCESS) {
      return std::exchange(spy->next_launch_status, CL_SUCCESS);
    }
    std::size_t items = 1;
    for (cl_uint axis = 0; local != nullptr && axis < axes; ++axis) items *= local[axis];
    spy->largest_group = std::max(spy->largest_group.load(), items);
    spy->largest_grid = std::max(spy->largest_grid.load(), global[0] * global[1] * global[2]);
    ++spy->launches;
  }
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, count, after,
                                      done);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
