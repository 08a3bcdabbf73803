// clgemm._native: the engines' problems, made from plain values. _native.pyi describes it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <clgemm/engines/lapack/problems.hpp>
#include <clgemm/params/gemm_matrix_units.hpp>
#include <clgemm/runtime/status.hpp>
#include <clgemm/version.hpp>
#include <cstdint>

#include "stream.hpp"
#include "values.hpp"

namespace clgemm::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using detail::Operand;
using detail::ParamValues;

template <class T>
using HostVector = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// pyopencl gives its objects as `int_ptr`. They hold their driver's table of functions, so it does
/// not matter that pyopencl may have another copy of the loader.
template <class Object>
Object handle_at(std::uintptr_t address) {
  return reinterpret_cast<Object>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// An `Operand` that owns its list of offsets. Python keeps its buffer alive.
struct Matrices {
  Operand fields;
  std::vector<Index> offsets;

  Operand operand() const {
    Operand x = fields;
    if (!offsets.empty()) x.batch.offsets = offsets.data();
    return x;
  }

  /// It must have one column.
  detail::VectorOperand vector() const {
    return {fields.buffer, fields.format, fields.rows, fields.row_stride(), fields.offset};
  }

  detail::PivotsOperand pivots() const { return {vector(), operand().batch}; }

  const detail::GemmFamilies* families() const {
    return has_matrix_instructions(detail::Arithmetic{fields.format, fields.format})
               ? &detail::gemm_families<true>()
               : &detail::gemm_families<false>();
  }
};

template <class Problem>
void run(Stream& stream, const Problem& problem, const ParamValues* custom = nullptr) {
  stream.run(detail::Engine<Problem>::enqueue, problem, custom);
}

using Place = std::tuple<const Buffer*, std::string, Index>;

void copy(Stream& stream, const Place& source, const Place& target,
          const std::vector<std::array<Index, 4>>& axes) {
  const auto elements_at = [](const Place& place) {
    const auto& [buffer, type, offset] = place;
    return elements_of(buffer != nullptr ? buffer->get() : nullptr, type, offset);
  };
  detail::StridedCopyProblem problem{
      elements_at(source), elements_at(target), format_named(std::get<1>(target)), {}};
  for (const auto& [size, from, to, slope] : axes) problem.axes.push_back({size, from, to, slope});
  stream.run(detail::enqueue_strided_copy, problem);
}

void gemm(Stream& stream, const Matrices& a, const Matrices& b, double beta, const Matrices& c,
          const Matrices* bias, const std::optional<std::string>& activation,
          const std::array<double, 2>& numbers, const ParamValues* custom) {
  detail::GeneralGemmProblem problem{
      {1, a.operand(), b.operand(), beta, c.operand(), detail::MathMode::plain, c.families()},
      {1},
      {beta}};
  if (bias != nullptr) problem.epilogue.vectors[detail::EpilogueSteps::col_bias] = bias->vector();
  if (activation)
    problem.epilogue.activation = {activations().at(*activation).first, numbers[0], numbers[1]};
  if (a.fields.format.is_quantized() || b.fields.format.is_quantized()) {
    run(stream, detail::QuantizedGemmProblem{problem}, custom);
  } else {
    run(stream, problem, custom);
  }
}

void dequantize(Stream& stream, const Matrices& a, const Matrices& b) {
  run(stream, detail::DequantizeProblem{1, a.operand(), b.operand()});
}

void potrf(Stream& stream, const Matrices& a, const Matrices& info, const ParamValues* custom) {
  const bool is_real = a.fields.format.parts == 1;
  Operand lower = a.operand();
  lower.triangle = {1, 0, is_real ? 1 : -1};
  run(stream, detail::PotrfProblem{a.families(), lower, info.vector()}, custom);
}

void getrf(Stream& stream, const Matrices& a, const Matrices& pivots, const Matrices& info,
           const ParamValues* custom) {
  run(stream, detail::GetrfProblem{a.families(), a.operand(), pivots.pivots(), info.vector()},
      custom);
}

void getrs(Stream& stream, const Matrices& a, const Matrices& pivots, const Matrices& b) {
  run(stream,
      detail::GetrsProblem{{pivots.pivots(), b.operand(), true}, a.families(), a.operand()});
}

void geqrf(Stream& stream, const Matrices& a, const Matrices& tau, const ParamValues* custom) {
  run(stream, detail::GeqrfProblem{a.families(), a.operand(), tau.vector()}, custom);
}

void ormqr(Stream& stream, const Matrices& a, const Matrices& tau, const Matrices& c,
           const ParamValues* custom, bool is_adjoint, bool forms) {
  const detail::GeqrfProblem q{a.families(), a.operand(), tau.vector()};
  run(stream, detail::OrmqrProblem{q, is_adjoint, c.operand(), true, forms}, custom);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, auto... arguments) {
    const nb::object kind = nb::module_::import_("clgemm._errors").attr(name);
    PyErr_SetObject(kind.ptr(), kind(arguments...).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const ArgumentError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const DeviceError& error) {
    raise("DeviceError", error.what());
  } catch (const OpenClError& error) {
    if (detail::is_out_of_memory(error.status()) || error.status() == CL_INVALID_BUFFER_SIZE) {
      PyErr_SetString(PyExc_MemoryError, error.what());
    } else {
      raise("OpenClError", error.what(), error.status());
    }
  }
}

void bind_values(nb::module_& m) {
  m.attr("version") = CLGEMM_VERSION_STRING;
  m.attr("most_copy_axes") = detail::most_copy_axes;
  m.attr("block_formats") = block_formats();
  nb::dict numbers;
  for (const auto& [name, activation] : activations()) numbers[name.c_str()] = activation.second;
  m.attr("activations") = numbers;

  const nb::class_<ParamValues> parameters(m, "Parameters");
  m.def("structs_of", structs_of, "family"_a);
  m.def("checked_parameters", checked_parameters, "name"_a, "fields"_a, "precision"_a);
}

void bind_operands(nb::module_& m) {
  nb::class_<Buffer>(m, "Buffer")
      .def_static(
          "from_int_ptr",
          [](std::uintptr_t address) {
            return Buffer(cl::Buffer(handle_at<cl_mem>(address), true));
          },
          "address"_a)
      .def("place", [](const Buffer& buffer) {
        const detail::BufferInfo memory = buffer.memory();
        return std::pair(reinterpret_cast<std::uintptr_t>(memory.space), memory.address);
      });

  nb::class_<Matrices>(m, "Matrices")
      .def(
          "__init__",
          [](Matrices* self, const Buffer* buffer, const std::string& format, Index rows,
             Index cols, Index ld, Index offset, bool row_major, Index base_bytes, Index count,
             Index stride, const std::optional<HostVector<const Index>>& offsets) {
            Matrices x{{{rows, cols, ld, offset, row_major},
                        buffer != nullptr ? buffer->get() : nullptr,
                        format_named(format)},
                       {}};
            x.fields.base_bytes = base_bytes;
            if (count != 1) x.fields.batch = {true, count, stride, detail::larger(count, 1)};
            if (offsets) x.offsets.assign(offsets->data(), offsets->data() + offsets->size());
            new (self) Matrices(std::move(x));
          },
          "buffer"_a.none(), "format"_a, "rows"_a, "cols"_a, "ld"_a, "offset"_a, "row_major"_a,
          "base_bytes"_a, "count"_a, "stride"_a, "offsets"_a.none(), nb::keep_alive<1, 2>());
}

void bind_stream(nb::module_& m) {
  nb::class_<Stream>(m, "Stream")
      .def_static(
          "on",
          [](const std::string& routine, std::uintptr_t queue) {
            return Stream(routine, handle_at<cl_command_queue>(queue));
          },
          "routine"_a, "queue"_a, WithoutGil())
      .def("has_doubles", &Stream::has_doubles)
      .def("shares_context_with", &Stream::shares_context_with, "buffer"_a)
      .def(
          "wait_for",
          [](Stream& stream, std::uintptr_t event) { stream.wait_for(handle_at<cl_event>(event)); },
          "event"_a)
      .def(
          "flush", [](Stream& stream) { return reinterpret_cast<std::uintptr_t>(stream.flush()); },
          WithoutGil())
      .def("ends_within", &Stream::ends_within, "seconds"_a, WithoutGil())
      .def("allocate", &Stream::allocate, "size"_a, WithoutGil())
      .def(
          "upload",
          [](const Stream& stream, const HostVector<const std::uint8_t>& from) {
            return stream.upload(from.data(), from.size());
          },
          "source"_a, WithoutGil())
      .def(
          "download",
          [](const Stream& stream, const Buffer& buffer, std::size_t offset,
             const HostVector<std::uint8_t>& to) {
            stream.download(buffer, offset, to.data(), to.size());
          },
          "buffer"_a, "offset"_a, "target"_a.noconvert(), WithoutGil())
      .def("copy", copy, "source"_a, "target"_a, "axes"_a, WithoutGil())
      .def("gemm", gemm, "a"_a, "b"_a, "beta"_a, "c"_a, "bias"_a.none(), "activation"_a.none(),
           "numbers"_a, "custom"_a.none(), WithoutGil())
      .def("dequantize", dequantize, "a"_a, "b"_a, WithoutGil())
      .def("potrf", potrf, "a"_a, "info"_a, "custom"_a.none(), WithoutGil())
      .def("getrf", getrf, "a"_a, "pivots"_a, "info"_a, "custom"_a.none(), WithoutGil())
      .def("getrs", getrs, "a"_a, "pivots"_a, "b"_a, WithoutGil())
      .def("geqrf", geqrf, "a"_a, "tau"_a, "custom"_a.none(), WithoutGil())
      .def("ormqr", ormqr, "a"_a, "tau"_a, "c"_a, "custom"_a.none(), "is_adjoint"_a = false,
           "forms"_a = false, WithoutGil());
}

}  // namespace
}  // namespace clgemm::python

NB_MODULE(_native, m) {
  nanobind::set_leak_warnings(false);  // a daemon thread may hold objects at exit
  nanobind::register_exception_translator(clgemm::python::translate);
  clgemm::python::bind_values(m);
  clgemm::python::bind_operands(m);
  clgemm::python::bind_stream(m);
}
