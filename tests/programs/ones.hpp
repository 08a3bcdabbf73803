#pragma once

/// Multiplies matrices of ones on the default queue, and prints whether the result is right.
extern "C" void multiply_ones();
