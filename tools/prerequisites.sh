# shellcheck shell=bash
# Finds out what this machine lacks, and installs it. Sourced by the other scripts.
# Each probe tries the thing itself, so it does not matter where it came from.

cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}

say() { printf '%s\n' "$*" >&2; }

die() {
  say "${0##*/}: $*"
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  say "$output"
  return 1
}

# ---- Probes ----

has() { command -v "$1" >/dev/null; }

# Calls "$@" with a folder that is removed afterwards as its first argument.
in_temporary_folder() {
  local folder status=0
  folder=$(mktemp -d) || die "cannot make a temporary folder"
  "$1" "$folder" "${@:2}" >/dev/null 2>&1 || status=$?
  rm -rf "$folder"
  return "$status"
}

# Compiles standard input with the compiler and the flags that CMake will take.
compile() {
  local compiler flags
  read -ra compiler <<<"${CXX:-$(command -v c++ || command -v g++ || echo clang++)}"
  read -ra flags <<<"${CXXFLAGS:-} ${LDFLAGS:-}"
  "${compiler[@]}" -std=c++17 -x c++ - "${flags[@]}" "$@"
}

link_in() { compile -o "$1/probe" "${@:2}"; }
run_in() { link_in "$@" && "$1/probe"; }

has_compiler() { in_temporary_folder link_in <<<$'#include <filesystem>\nint main() {}'; }
has_header() { compile -E >/dev/null 2>&1 <<<"#include <$1>"; }
has_library() { in_temporary_folder link_in "-l$1" <<<'int main() {}'; }
has_zlib() { has_header zlib.h && has_library z; }
has_make_tool() { has make || has gmake || has ninja; }

has_cmake() {
  [[ $(cmake --version 2>/dev/null) =~ ([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= 3021))
}

has_opencl_device() {
  in_temporary_folder run_in -lOpenCL <<'EOF'
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
int main() {
  cl_platform_id platforms[64];
  cl_uint count = 0, devices = 0;
  clGetPlatformIDs(64, platforms, &count);
  for (cl_uint i = 0; i < count && i < 64; ++i) {
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, nullptr, &devices) == CL_SUCCESS) return 0;
  }
  return 1;
}
EOF
}

configure_in() { cat >"$1/CMakeLists.txt" && cmake -S "$1" -B "$1/build"; }

has_catch2() {
  in_temporary_folder configure_in <<'EOF'
cmake_minimum_required(VERSION 3.21)
project(probe CXX)
find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 2.13)
  message(FATAL_ERROR "too old")
endif()
EOF
}

# Takes the arguments of CMake's find_package.
has_package() {
  in_temporary_folder configure_in <<EOF
cmake_minimum_required(VERSION 3.21)
project(probe CXX)
find_package($* REQUIRED)
EOF
}

# Prints the path of a file in Debian's folder of libraries, or fails.
debian_library() { compgen -G "/usr/lib/*-linux-gnu*/$1" | grep -m 1 .; }

libclc=/usr/lib/clc/nvptx64--nvidiacl.bc

# Succeeds if the machine has what the package would bring, and describes that in $purpose.
probe() {
  case $1 in
    g++) purpose="a C++17 compiler" && has_compiler ;;
    cmake) purpose="CMake 3.21 or later" && has_cmake ;;
    make) purpose="make or ninja" && has_make_tool ;;
    opencl-clhpp-headers) purpose="the header CL/opencl.hpp" && has_header CL/opencl.hpp ;;
    ocl-icd-opencl-dev) purpose="the OpenCL loader, libOpenCL" && has_library OpenCL ;;
    pocl-opencl-icd) purpose="an OpenCL device: a GPU's driver, or PoCL" && has_opencl_device ;;
    catch2) purpose="Catch2 2.13 or 3" && has_catch2 ;;
    libcli11-dev) purpose="CLI11 2.1 or later" && has_package CLI11 2.1 ;;
    libfmt-dev) purpose="fmt 8 or later" && has_package fmt 8 ;;
    libicu-dev) purpose="ICU 65 or later" && has_package ICU 65 COMPONENTS uc i18n ;;
    zlib1g-dev) purpose="zlib, with its header" && has_zlib ;;
    dataset-fashion-mnist)
      purpose="Fashion-MNIST, or else name a folder that holds its four IDX files"
      compgen -G '/usr/share/datasets/fashion-mnist/train-images*' >/dev/null
      ;;
    libblas-test) purpose="Netlib's BLAS testers" && debian_library blas/xblat3d >/dev/null ;;
    liblapack-test) purpose="LAPACK's testers" && debian_library lapack/xlintstd >/dev/null ;;
    python3-venv) purpose="Python 3 with venv" && python3 -c 'import ensurepip' 2>/dev/null ;;
    python3-dev)
      purpose="Python's headers"
      [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]
      ;;
    libclblast1) purpose="CLBlast" && debian_library libclblast.so.1 >/dev/null ;;
    libclblast-dev) purpose="CLBlast's headers" && has_header clblast.h ;;
    clblast-tests) purpose="CLBlast's testers" && has clblast_test_xgemm ;;
    g++-mingw-*) purpose="MinGW" && has x86_64-w64-mingw32-g++-posix ;;
    liblapack3) purpose="Netlib's LAPACK" && debian_library lapack/liblapack.so.3 >/dev/null ;;
    openmpi-bin) purpose="Open MPI" && has mpirun.openmpi ;;
    scalapack-mpi-test)
      purpose="ScaLAPACK's testers" && debian_library scalapack/openmpi-tests/xdlu >/dev/null
      ;;
    libclang-rt-*)
      purpose="clang's libFuzzer and sanitizers"
      CXX=clang++ in_temporary_folder link_in -fsanitize=fuzzer-no-link,address <<<'int main() {}'
      ;;
    mesa-opencl-icd) purpose="Mesa's Rusticl" && [[ -e /etc/OpenCL/vendors/rusticl.icd ]] ;;
    libclc-*) purpose="libclc" && [[ -e $libclc ]] ;;
    *) purpose=$1 && has "$1" ;;
  esac
}

# ---- Installing ----

sudo_command=(sudo)
package_lists_fetched=false

apt_get() {
  local prefix=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || prefix=("${sudo_command[@]}" "${prefix[@]}")
  # The short timeout is for machines without a network.
  quietly "${prefix[@]}" apt-get -q -y -o Acquire::http::Timeout=15 -o DPkg::Lock::Timeout=120 \
    "$@" </dev/null
}

install_packages() {
  has apt-get && { ((EUID == 0)) || has sudo; } || return
  say "Installing $*"
  if ! $package_lists_fetched; then
    apt_get update || true # one broken source need not keep the others from serving
    package_lists_fetched=true
  fi
  apt_get install --no-install-recommends "$@"
}

# Installs those of the packages whose probes fail. Says what is still missing then, and fails.
provide() {
  local package purpose missing=() lines=()
  for package in "$@"; do
    probe "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  install_packages "${missing[@]}" || true
  hash -r
  for package in "${missing[@]}"; do
    probe "$package" || lines+=("  $purpose (on Debian and Ubuntu: $package)")
  done
  ((${#lines[@]} > 0)) || return 0
  printf '%s\n' "Missing, and could not be installed:" "${lines[@]}" >&2
  return 1
}

require() { provide "$@" || die "install what is missing, and run this again"; }

# What every program needs, and the packages given. Each step's probes need the step before.
require_opencl_and() {
  require g++ cmake make
  has make || has gmake || export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
  require opencl-clhpp-headers ocl-icd-opencl-dev "$@"
  require pocl-opencl-icd
}

require_clang_runtime() {
  require clang
  local version
  version=$(clang -dumpversion)
  require "libclang-rt-${version%%.*}-dev"
}

# clang and libclc of one version. They are not worth asking for a password. A libclc that is there
# stays, as Mesa's OpenCL may need it, and no earlier clang can read it.
provide_kernel_assembler() {
  local sudo_command=(sudo -n) version
  provide clang && version=$(clang -dumpversion) && provide "libclc-${version%%.*}" || return
  if [[ $(dpkg-query -S "$libclc" 2>/dev/null) =~ ^libclc-([0-9]+) ]] &&
    ((BASH_REMATCH[1] > ${version%%.*})); then
    provide "clang-${BASH_REMATCH[1]}"
  fi
}
