#pragma once

// What the manual's snippets take as given. They are compiled, never linked.

#include <clgemm/clgemm.hpp>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <vector>

extern const cl::Context context;
extern const cl::CommandQueue queue;
extern const cl::Event uploaded;
extern const cl::Buffer s_buffer, x_buffer, y_buffer, input_buffer, filter_buffer, output_buffer;

extern const clgemm::Index m, n, k;
extern const std::vector<clgemm::Index> a_offsets, b_offsets, c_offsets;
extern const float alpha, beta, scale;
extern const std::vector<float> alphas, betas;

extern const clgemm::Vector<float> x, y, bias, tau;
extern const clgemm::Vector<std::int32_t> chosen, ends, pivots, info;
extern const clgemm::Matrix<float> a, b, c, s, w, inputs, outputs, queries, keys, scores, floats;
extern const clgemm::Matrix<clgemm::half> halves;

extern const clgemm::Gemm<float> gemm;
extern const clgemm::Epilogue<float> layer;
