// The drop-in as a guest in another's process: signals, forks, the loader's lock and exit.

#include <dlfcn.h>

#include "programs.hpp"

using namespace test;

namespace {

/// PoCL then compiles and links at each kernel's first launch, on its own threads.
const std::string cold = "POCL_KERNEL_CACHE=0 ";

}  // namespace

TEST_CASE("Compiling leaves the program's signals, stack, traps and variables alone", "[signals]") {
  // The second routine compiles after the program has changed its mind.
  check_prints(preloaded(cold + client + " set_thread handle_all dot compare ignore_all 2 compare"),
               "set\nset\nright\nsame\nset\nright\nsame\n", 2);
  check_prints(replacing(cold + plugin_client + " note dot compare"), "set\nright\nsame\n", 1);
}

TEST_CASE("The driver's own commands add no summary to the log", "[signals]") {
  CHECK(count_of("the device took", preloaded(cold + client + " dot").errors) == 1);
}

TEST_CASE("A driver that the program has started changes no handler for a call", "[signals]") {
  check_prints(
      preloaded("POCL_SIGFPE_HANDLER=0 " + cold + client + " start_opencl note dot compare"),
      "started\nset\nright\nsame\n", 1);
}

TEST_CASE("Signals during a call reach the program's handler", "[signals]") {
  check_prints(preloaded(cold + client + " signal_during_call"), "right\n", 1);
  check_prints(replacing(client + " write_to_protected_page"), "right\n", 1);
}

TEST_CASE("The driver's threads take no signal that the program blocks", "[signals]") {
  // A sanitizer's handlers for faults would count as the program's.
  check_prints(replacing("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0:handle_segv=0:"
                         "handle_sigbus=0 " +
                         client + " dot wait_for_blocked"),
               "right\nright\n", 1);
}

TEST_CASE("A handler may exit or jump out during a call", "[signals]") {
  check_prints(replacing(cold + client + " exit_during_call"), "");
  check_prints(replacing(cold + client + " jump_out_of_call dot"), "jumped\nright\n");
}

TEST_CASE("A call keeps errno, and is no cancellation point", "[signals]") {
  check_prints(preloaded(client + " cancel_during_call"), "right\n", 1);
}

TEST_CASE("A fork computes on the host if an ancestor has started OpenCL", "[processes]") {
  const auto run_it = GENERATE(replacing, preloaded);
  check_prints(run_it(client + " fork 20"), "child\nright\n", 1);
  check_prints(run_it(client + " 20 fork 200 dot fork 20"),
               "right\nchild\nright\nright\nchild\nright\n", 1);
  check_prints(run_it(client + " fork 20 fork 20"), "child\nright\nchild\nright\n", 1);
  check_prints(run_it(client + " start_opencl fork 20 fork 20"),
               "started\nchild\nright\nchild\nright\n", 0);
  check_prints(run_it("LOAD_IN_FORK=1 " + plugin_client + " 20"), "right\n", 0);
  check_prints(run_it(client + " start_opencl 20"), "started\nright\n", 1);
}

TEST_CASE("A program may fork while another thread is in a call", "[forking]") {
  if (dlsym(RTLD_DEFAULT, "__asan_init") != nullptr) SKIP("a fork may copy the sanitizer's locks");
  const Outcome outcome = GENERATE(replacing, preloaded)(client + " fork_during_calls");
  check_prints(outcome, "right\n");
  CHECK(calls_on_device(outcome) >= 3);  // an early child may start OpenCL for itself
}

TEST_CASE("A program may fork while another thread loads a library", "[processes]") {
  const auto run_it = GENERATE(replacing, preloaded);
  check_prints(run_it(client + " fork_during_loading 20"), "right\nright\n", 1);
}

TEST_CASE("A plugin's constructors and destructors may make calls", "[processes]") {
  const auto run_it = GENERATE(replacing, preloaded);
  check_prints(run_it("AT_LOAD='20 on_thread' AT_UNLOAD=20 " + plugin_client + " 20"),
               "right\nright\nright\nright\n", 1);
  check_prints(run_it("CLGEMM_BLAS_THRESHOLD= AT_LOAD='512 on_thread' " + plugin_client),
               "right\nright\n", 0);
}

TEST_CASE("Calls may come before main, and after it", "[processes]") {
  // The plugin's constructors run before the drop-in's own.
  check_prints(run_with(REFERENCE_FOLDER, "libclgemm_blas.so blas_plugin.so", "AT_LOAD=20 true"),
               "right\n", 1);
  // By then the compiler's static objects are gone.
  check_prints(replacing(cold + "AT_LOAD=dot AT_UNLOAD=20 " + client), "right\nright\n", 1);
  check_prints(preloaded(cold + "AT_UNLOAD=20 " + client + " start_opencl"), "started\nright\n", 0);
}
