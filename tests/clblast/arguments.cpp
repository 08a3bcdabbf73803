#include "arguments.hpp"

namespace test::c_interface {
namespace {

constexpr std::size_t buffer_elements = 600;

bool ends_with(const std::string& name, const std::string& end) {
  return name.size() >= end.size() && name.compare(name.size() - end.size(), end.size(), end) == 0;
}

Bytes encoded(const Values& values, const Element& type) {
  Bytes bytes(values.size() * type.bytes);
  for (std::size_t i = 0; i < values.size(); ++i) type.store(values[i], &bytes[i * type.bytes]);
  return bytes;
}

}  // namespace

Arguments::Arguments(const Element& of, Random& random) : type(&of) {
  const auto draw = [&](std::initializer_list<std::string> names, int least, int most) {
    for (const std::string& name : names)
      numbers[name] = static_cast<std::size_t>(random.between(least, most));
  };
  draw({"layout"}, 101, 102);
  draw({"a_transpose", "b_transpose", "ab_transpose"}, 111, 113);
  draw({"triangle"}, 121, 122);
  draw({"diagonal"}, 131, 132);
  draw({"side"}, 141, 142);
  draw({"mode"}, 151, 152);
  draw({"m", "n", "k"}, 1, 7);
  draw({"kl", "ku"}, 0, 3);
  draw({"a_ld", "b_ld", "c_ld"}, 8, 10);
  draw({"a_stride", "b_stride", "c_stride"}, 80, 90);
  draw({"x_inc", "y_inc", "z_inc", "batch_count", "num_kernels"}, 1, 3);
  draw({"height", "width"}, 4, 5);
  draw({"pad_h", "pad_w"}, 0, 1);
  draw({"channels", "kernel_h", "kernel_w", "stride_h", "stride_w", "dilation_h", "dilation_w"}, 1,
       2);

  // No zeros, so that any triangle can be solved for.
  const auto drawn = [&](std::size_t count) {
    Values all(count);
    for (Value& value : all) {
      value.real(random.one_of({-2, -1, 1, 2}));
      value.imag(random.between(-1, 1));
    }
    return all;
  };
  for (const std::string name :
       {"a", "ap", "b", "c", "x", "y", "z", "im", "col", "kernel", "result"}) {
    draw({name + "_offset"}, 0, 3);
    values[name] = drawn(buffer_elements);
  }
  for (const char* name : {"alpha", "alphas", "beta", "betas"}) values[name] = drawn(3);
}

void Arguments::spoil(const std::string& name) {
  if (values.erase(name) != 0) return;
  const bool is_distance = ends_with(name, "_offset") || ends_with(name, "_stride");
  numbers[name] = is_distance ? buffer_elements * 4 : 0;
}

cl_mem Arguments::buffer(const std::string& name) {
  if (values.count(name) == 0) return nullptr;
  taken.push_back(name);
  return (buffers_[name] = upload(encoded(values.at(name), *type)))();
}

const void* Arguments::scalars(const std::string& name) {
  return (scalars_[name] = encoded(values.at(name), *type)).data();
}

Values Arguments::results(bool result_is_place) const {
  if (done_() != nullptr) done_.wait();
  Values all;
  for (const auto& [name, buffer] : buffers_) {
    if (result_is_place && name == "result") {
      all.emplace_back(download<cl_uint>(buffer).at(numbers.at("result_offset")));
      continue;
    }
    const auto bytes = download<unsigned char>(buffer);
    for (std::size_t at = 0; at < bytes.size(); at += type->bytes)
      all.push_back(type->load(&bytes[at]));
  }
  return all;
}

std::string Arguments::description() const {
  std::string words;
  for (const auto& [name, number] : numbers)
    words += clgemm::detail::text({name, "=", number, " "});
  return words;
}

}  // namespace test::c_interface
