#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "call.hpp"
#include "connection.hpp"
#include "device.hpp"
#include "transfer.hpp"

namespace blas {

/// The buffers of a call's operands: the caller's own memory where the device can share it, and
/// otherwise tight copies. Operands that interleave in memory, or are the same, have one buffer.
class Placement {
 public:
  /// Only plans.
  Placement(const Call& call, bool may_share) : call_(call) {
    const std::array<Operand, 3> operands = call.operands();
    const std::array<bool, 3> reads{true, !call.is_factorisation(), call.beta != 0.0};
    const std::array<bool, 3> writes{call.writes_a(), call.is_factorisation(), true};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].stored.is_empty()) continue;
      members_.push_back(
          {i, operands[i].stored, reads[i], writes[i], i == 1 && call.is_factorisation()});
    }
    if (may_share) plan_regions();
  }

  bool shares_any() const { return !regions_.empty(); }

  bool shares_output() const {
    return std::any_of(regions_.begin(), regions_.end(), [](auto& r) { return r.is_written; });
  }

  Index copied_bytes() const {
    Index sum = 0;
    for (const Member& member : members_) sum += bytes_to_copy(member);
    return sum;
  }

  bool fits(Index memory_bytes) const {
    return copied_bytes() <= memory_bytes &&
           std::all_of(members_.begin(), members_.end(), [&](const Member& member) {
             return bytes_to_copy(member) <= connection_.most_buffer_bytes();
           });
  }

  /// Makes the buffers and sends the copies. Returns the call with its places in those buffers.
  /// `copy_of_a` is null, or else holds what an earlier call has sent.
  Call send(Progress& progress, const cl::Buffer& copy_of_a) {
    for (Region& region : regions_) {
      const cl_mem_flags access = region.is_written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
      region.buffer =
          connection_.make_buffer(access | CL_MEM_USE_HOST_PTR, region.bytes(), region.start);
      progress.shared_bytes += region.bytes();
    }
    Call placed = call_;
    const std::array<Operand*, 3> operands{&placed.a, &placed.b, &placed.c};
    for (const Member& member : members_) {
      Storage& stored = operands[member.index]->stored;
      cl::Buffer& buffer = buffers_[member.index];
      if (const Region* region = region_of(member)) {
        buffer = region->buffer;
        stored.offset += (stored.data - region->start) / stored.element_bytes;
        continue;
      }
      stored = member.host.tight();
      if (repeats_a(member)) buffer = buffers_[0];
      if (member.index == 0) buffer = copy_of_a;
      if (buffer() != nullptr) continue;
      buffer = connection_.make_buffer(CL_MEM_READ_WRITE, stored.tight_bytes());
      if (member.is_read) progress.sent_bytes += copy_to_device(member.host, buffer);
    }
    return placed;
  }

  const std::array<cl::Buffer, 3>& buffers() const { return buffers_; }

  /// Brings the results to the caller's memory.
  void fetch(Progress& progress) const {
    for (const Region& region : regions_) {
      if (region.is_written) hand_back(region);
    }
    for (const Member& member : members_) {
      if (!member.is_written || region_of(member) != nullptr) continue;
      progress.fetched_bytes += copy_to_host(buffers_[member.index], member.host);
    }
  }

 private:
  struct Member {
    std::size_t index;  // among a, b and c
    Storage host;
    bool is_read;
    bool is_written;
    bool may_be_pivots;  // which are copied, so that a region has one size of elements

    std::byte* start() const { return host.data + host.span().first * host.element_bytes; }
    std::byte* end() const { return start() + host.span().count * host.element_bytes; }
    bool can_stay() const {
      return !may_be_pivots && host.has_standard_layout() &&
             Connection::is_aligned(host.data, host.element_bytes);
    }
  };

  /// Shared memory. OpenCL does not allow two buffers over the same bytes.
  struct Region {
    std::byte* start;
    std::byte* end;
    bool is_written;
    cl::Buffer buffer{};

    Index bytes() const { return end - start; }
  };

  void plan_regions() {
    std::vector<Region> spans;
    for (const Member& member : members_) {
      if (member.can_stay()) spans.push_back({member.start(), member.end(), member.is_written});
    }
    std::sort(spans.begin(), spans.end(), [](auto& x, auto& y) { return x.start < y.start; });
    for (const Region& span : spans) {
      if (regions_.empty() || regions_.back().end <= span.start) regions_.push_back(span);
      Region& last = regions_.back();
      last.end = std::max(last.end, span.end);
      last.is_written = last.is_written || span.is_written;
    }
    const auto is_refused = [&](const Region& r) {
      return !connection_.can_share(r.start, r.bytes());
    };
    regions_.erase(std::remove_if(regions_.begin(), regions_.end(), is_refused), regions_.end());
  }

  const Region* region_of(const Member& member) const {
    if (!member.can_stay()) return nullptr;
    for (const Region& region : regions_) {
      if (region.start <= member.start() && member.end() <= region.end) return &region;
    }
    return nullptr;
  }

  /// As in syrk, or in the dot product of a vector with itself.
  bool repeats_a(const Member& member) const {
    return member.index == 1 && member.host == call_.a.stored;
  }

  Index bytes_to_copy(const Member& member) const {
    return region_of(member) != nullptr || repeats_a(member) ? 0 : member.host.tight_bytes();
  }

  /// OpenCL promises the host the results only once it has mapped them. Here that copies nothing.
  void hand_back(const Region& region) const {
    const cl::CommandQueue& queue = connection_.queue();
    cl_int status = CL_SUCCESS;
    // It blocks because Rusticl 22.3 refuses to unmap before the map has run.
    void* mapped =
        queue.enqueueMapBuffer(region.buffer, CL_TRUE, CL_MAP_READ, 0,
                               static_cast<std::size_t>(region.bytes()), nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    check(queue.enqueueUnmapMemObject(region.buffer, mapped), "clEnqueueUnmapMemObject");
    check(queue.finish(), "clFinish");
  }

  const Connection& connection_ = Connection::get();
  const Call& call_;
  std::vector<Member> members_;  // the operands that are not empty
  std::vector<Region> regions_;
  std::array<cl::Buffer, 3> buffers_;
};

}  // namespace blas
