// Linked into a program or preloaded, these definitions come before the OpenCL loader's.

#include "mock_opencl.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <utility>

#define REAL(function) real<function>(#function)

namespace {

using std::size_t;

thread_local test::FaultInjector* injector = nullptr;
thread_local bool is_dry_run = false;

test::MockOpenCl& mock() {
  static auto& idle = *new test::MockOpenCl;  // never destroyed: calls may come at exit
  return test::MockOpenCl::active != nullptr ? *test::MockOpenCl::active : idle;
}

template <auto Function>
auto real(const char* name) {
  static const auto next = reinterpret_cast<decltype(Function)>(dlsym(RTLD_NEXT, name));
  return next;
}

/// The status with which this call is to fail, or `CL_SUCCESS`.
cl_int fault_of(const char* function) {
  if (injector == nullptr) return mock().on_call ? mock().on_call(function) : 0;
  const long call = ++injector->calls;
  if (call == injector->first_to_fail) injector->failed_function = function;
  return injector->first_to_fail <= call && call <= injector->last_to_fail ? injector->failure : 0;
}

template <class Handle>
Handle counted(Handle object, int change = 1) {
  if (injector != nullptr && object != nullptr && (injector->references[object] += change) == 0)
    injector->references.erase(object);
  return object;
}

cl_int with_event(cl_int status, cl_event* event) {
  if (status == CL_SUCCESS && event != nullptr) counted(*event);
  return status;
}

bool refuses(cl_int fault, cl_int* status) {
  if (status != nullptr) *status = fault;
  return fault != CL_SUCCESS;
}

template <class Function, class... Arguments>
cl_int unless(cl_int fault, Function function, Arguments... arguments) {
  return fault != CL_SUCCESS ? fault : function(arguments...);
}

std::string source_of(cl_program program) {
  size_t size = 0;
  REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size + 1, '\0');
  REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  return source.erase(source.find('\0'));
}

/// What stands for every kernel while the mock only counts.
cl_kernel idle_kernel(cl_program unbuilt, cl_int* status) {
  static std::mutex mutex;
  static std::map<cl_context, cl_program> programs;
  cl_context context = nullptr;
  REAL(clGetProgramInfo)(unbuilt, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, nullptr);
  const std::lock_guard<std::mutex> lock(mutex);
  cl_program& program = programs[context];
  if (program == nullptr) {
    const char* source = "kernel void idle() {}";
    program = REAL(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
    REAL(clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr);
  }
  return REAL(clCreateKernel)(program, "idle", status);
}

/// tools/run-tests counts the lines of the file, and tools/check-kernels reads the folder.
void record(cl_program program, cl_device_id device) {
  const char* file = std::getenv("CLGEMM_TEST_PROGRAMS");
  const char* folder = std::getenv("CLGEMM_TEST_SOURCES");
  const std::string source = source_of(program);
  if (source.empty()) return;
  const std::string name = std::to_string(std::hash<std::string>()(source));
  cl_device_type type = 0;
  REAL(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  if (file != nullptr)
    std::ofstream(file, std::ios::app)
        << name << ((type & CL_DEVICE_TYPE_CPU) != 0 ? " cpu\n" : "\n");
  // The tests' own one-line kernels lack the last line end that a strict front end wants.
  if (folder != nullptr) std::ofstream(folder + ("/" + name + ".cl")) << source << '\n';
}

}  // namespace

test::FaultInjector::FaultInjector() { injector = this; }

test::FaultInjector::~FaultInjector() {
  injector = nullptr;
  for (const auto& [source, program] : programs) clReleaseProgram(program);
}

#define CALL(function, ...) unless(fault_of(#function), REAL(function), __VA_ARGS__)
#define CREATE(function, ...) \
  (refuses(fault_of(#function), status) ? nullptr : counted(REAL(function)(__VA_ARGS__, status)))

#define REFERENCES(Kind, Handle)                                                         \
  cl_int clRetain##Kind(Handle object) { return REAL(clRetain##Kind)(counted(object)); } \
  cl_int clRelease##Kind(Handle object) { return REAL(clRelease##Kind)(counted(object, -1)); }

#define QUERY(function, Handle)                                                          \
  cl_int function(Handle object, cl_uint name, size_t room, void* value, size_t* size) { \
    return CALL(function, object, name, room, value, size);                              \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)

REFERENCES(Context, cl_context)
REFERENCES(CommandQueue, cl_command_queue)
REFERENCES(MemObject, cl_mem)
REFERENCES(Program, cl_program)
REFERENCES(Kernel, cl_kernel)
REFERENCES(Event, cl_event)

QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetEventInfo, cl_event)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return CALL(clGetPlatformIDs, room, platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if (mock().hides_devices) return CL_DEVICE_NOT_FOUND;
  return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_uint name, size_t room, void* value, size_t* size) {
  if (mock().device_answers.count(name) == 0)
    return CALL(clGetDeviceInfo, device, name, room, value, size);
  const std::string& answer = mock().device_answers.at(name);
  if (value != nullptr) answer.copy(static_cast<char*>(value), room);
  if (size != nullptr) *size = answer.size();
  return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_uint name, size_t room, void* value, size_t* size) {
  const cl_int status = CALL(clGetMemObjectInfo, buffer, name, room, value, size);
  if (mock().reported_buffer_bytes > 0 && name == CL_MEM_SIZE && value != nullptr)
    *static_cast<size_t*>(value) = mock().reported_buffer_bytes;
  return status;
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*),
                           void* data, cl_int* status) {
  return CREATE(clCreateContext, properties, count, devices, notify, data);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  return CREATE(clCreateCommandQueue, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  is_dry_run = flags == mock().dry_run_flags;
  const bool is_scratch = host == nullptr && (flags & CL_MEM_READ_ONLY) == 0;
  const bool fails = bytes > mock().buffer_limit || (is_scratch && mock().refuses_scratch);
  if (refuses(fails ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS, status)) return nullptr;
  if (is_scratch) mock().scratch_bytes += bytes;
  if (mock().pretends_to_share && (flags & CL_MEM_USE_HOST_PTR) != 0)
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  return CREATE(clCreateBuffer, context, flags, bytes, host);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* shape, void* host, cl_int* status) {
  return CREATE(clCreateImage, context, flags, format, shape, host);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* status) {
  if (count != 1 || lengths != nullptr)
    return CREATE(clCreateProgramWithSource, context, count, strings, lengths);
  std::string source = strings[0];
  ++mock().sources;
  source = mock().prefix + source + mock().added_source;
  for (const auto& [name, replacement] : mock().replaced_kernels) {
    if (source.find("void " + name + "(") != std::string::npos) source = replacement;
  }
  if (mock().on_source) mock().on_source(source);
  const char* text = source.c_str();
  if (injector == nullptr) return CREATE(clCreateProgramWithSource, context, 1U, &text, nullptr);
  if (refuses(fault_of("clCreateProgramWithSource"), status)) return nullptr;
  cl_program& program = injector->programs[{context, source}];
  if (program == nullptr)
    program = REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
  clRetainProgram(program);
  return program;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (!mock().binary.empty()) {
    mock().loaded_binary.assign(binaries[0], binaries[0] + sizes[0]);
    const char* text = mock().loaded_source.c_str();
    return CREATE(clCreateProgramWithSource, context, 1U, &text, nullptr);
  }
  return CREATE(clCreateProgramWithBinary, context, count, devices, sizes, binaries, statuses);
}

cl_int clGetProgramInfo(cl_program program, cl_uint name, size_t room, void* value, size_t* size) {
  if (name == CL_PROGRAM_BINARIES) mock().binary_places = room / sizeof(char*);
  if (!mock().binary.empty() && name == CL_PROGRAM_BINARY_SIZES) {
    *static_cast<size_t*>(value) = mock().binary.size();
  } else if (!mock().binary.empty() && name == CL_PROGRAM_BINARIES) {
    mock().binary.copy(*static_cast<char**>(value), mock().binary.size());
  } else {
    return CALL(clGetProgramInfo, program, name, room, value, size);
  }
  return CL_SUCCESS;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                      void* data) {
  ++mock().builds;
  if (injector != nullptr && injector->built.count(program) > 0) return fault_of("clBuildProgram");
  const bool fails = mock().fails_to_build && mock().fails_to_build(source_of(program), options);
  if (mock().only_counts) {
    mock().failed_builds += fails ? 1 : 0;
    return fails ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
  }
  if (fails) options = "-Dvoid=?";
  const cl_int status = CALL(clBuildProgram, program, count, devices, options, notify, data);
  if (status != CL_SUCCESS) {
    ++mock().failed_builds;
    return status;
  }
  // Other programs are released, and their handles recycled.
  if (injector != nullptr && std::any_of(injector->programs.begin(), injector->programs.end(),
                                         [&](const auto& kept) { return kept.second == program; }))
    injector->built.insert(program);
  if (count > 0) record(program, devices[0]);
  return status;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_uint name, size_t room,
                             void* value, size_t* size) {
  if (mock().only_counts) {
    if (size != nullptr) *size = 0;
    return CL_SUCCESS;
  }
  return CALL(clGetProgramBuildInfo, program, device, name, room, value, size);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  if (mock().only_counts) return idle_kernel(program, status);
  return CREATE(clCreateKernel, program, name);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint name, size_t room,
                                void* value, size_t* size) {
  const cl_int status = CALL(clGetKernelWorkGroupInfo, kernel, device, name, room, value, size);
  if (mock().kernel_group_limit > 0 && name == CL_KERNEL_WORK_GROUP_SIZE && value != nullptr)
    *static_cast<size_t*>(value) = mock().kernel_group_limit;
  return status;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (mock().only_counts) return CL_SUCCESS;
  return CALL(clSetKernelArg, kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint count, const cl_event* after, cl_event* done) {
  if (std::exchange(is_dry_run, false)) {
    ++mock().dry_runs;
  } else {
    cl_program program = nullptr;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
    if (mock().refuses_launch && mock().refuses_launch(source_of(program)))
      return CL_OUT_OF_RESOURCES;
    if (mock().next_launch_status != CL_SUCCESS)
      return std::exchange(mock().next_launch_status, CL_SUCCESS);
    size_t group = 1;
    size_t grid = 1;
    for (cl_uint axis = 0; axis < axes; ++axis) {
      group *= local != nullptr ? local[axis] : 1;
      grid *= global[axis];
    }
    if (group == mock().slow_group) usleep(50000);
    mock().largest_group = std::max(mock().largest_group.load(), group);
    mock().largest_grid = std::max(mock().largest_grid.load(), grid);
    ++mock().launches;
  }
  if (mock().only_counts) return clEnqueueMarkerWithWaitList(queue, count, after, done);
  const cl_int status =
      CALL(clEnqueueNDRangeKernel, queue, kernel, axes, offset, global, local, count, after, done);
  if (injector != nullptr && status == CL_SUCCESS) ++injector->launches;
  return with_event(status, done);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* after,
                                   cl_event* done) {
  return with_event(CALL(clEnqueueMarkerWithWaitList, queue, count, after, done), done);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void* host, cl_uint count, const cl_event* after,
                           cl_event* done) {
  return with_event(
      CALL(clEnqueueReadBuffer, queue, buffer, blocks, offset, bytes, host, count, after, done),
      done);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void* host, cl_uint count, const cl_event* after,
                            cl_event* done) {
  return with_event(
      CALL(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, host, count, after, done),
      done);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, cl_uint count, const cl_event* after,
                           cl_event* done) {
  return with_event(
      CALL(clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset, bytes, count, after, done),
      done);
}

/// A wait fails only after its commands have run.
cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = REAL(clWaitForEvents)(count, events);
  return status == CL_SUCCESS ? fault_of("clWaitForEvents") : status;
}

cl_int clFlush(cl_command_queue queue) { return CALL(clFlush, queue); }
cl_int clFinish(cl_command_queue queue) { return CALL(clFinish, queue); }

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
