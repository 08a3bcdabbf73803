#pragma once

namespace blas {

/// Lives while OpenCL starts, on the driver's thread, and keeps the driver from changing what
/// belongs to the program, then and later. Restoring handlers after a call would be too late for a
/// signal during it, so the driver's libraries get stand-ins for a few functions of the C library.
class Confinement {
 public:
  Confinement();
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();
};

}  // namespace blas
