// A driver copies ordinary memory on one thread, at a fraction of the bus's speed. So several
// threads copy each piece to or from pinned memory, while the bus moves another.

#include "transfer.hpp"

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "connection.hpp"
#include "thread_pool.hpp"

namespace blas {
namespace {

// Pieces of 2 MiB took half as long again on an H100, and more threads gained nothing.
constexpr Index piece_bytes = Index{8} << 20;
constexpr Index task_bytes = Index{256} << 10;
constexpr std::size_t most_threads = 8;

std::size_t size_of(Index count, const Storage& of) {
  return static_cast<std::size_t>(count * of.element_bytes);
}

/// The same block of two dense matrices.
struct Piece {
  Storage host;
  Storage other;

  Index bytes() const { return host.rows * host.cols * host.element_bytes; }
  Piece block(Range down, Range across) const {
    return {host.block(down, across), other.block(down, across)};
  }
};

/// Adds pieces that cover the stored elements, and of a triangle little else.
// NOLINTNEXTLINE(misc-no-recursion): each step halves a side
void cut(const Piece& whole, Index most_bytes, std::vector<Piece>& pieces) {
  constexpr Index widest_triangle = 256;
  if (whole.host.is_empty()) return;
  const Piece piece = whole.block(whole.host.occupied_rows(), {0, whole.host.cols});
  const Storage& host = piece.host;
  if (piece.bytes() <= most_bytes && (host.is_full() || host.cols <= widest_triangle)) {
    return pieces.push_back(piece);
  }
  const auto [first, second] = halves(host.cols > 1 ? host.cols : host.rows);
  for (const Range half : {first, second}) {
    cut(host.cols > 1 ? piece.block({0, host.rows}, half) : piece.block(half, {0, 1}), most_bytes,
        pieces);
  }
}

void copy_columns(const Storage& from, const Storage& to) {
  for (Index col = 0; col < from.cols; ++col) {
    const Range rows = from.stored_in_column(col);
    std::memcpy(to.address(rows.first, col), from.address(rows.first, col),
                size_of(rows.count, from));
  }
}

Storage tight_copy_at(std::byte* data, const Storage& of) {
  Storage copy = of.tight();
  copy.data = data;
  return copy;
}

/// Room on the host for one piece.
class Slot {
 public:
  /// It takes ordinary memory if the driver has none to pin.
  std::byte* data() {
    if (data_ != nullptr) return data_;
    const Connection& connection = Connection::get();
    const auto bytes = static_cast<std::size_t>(piece_bytes);
    try {
      pinned_ = connection.make_buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, piece_bytes);
      cl_int status = CL_SUCCESS;
      void* mapped = connection.copy_queue().enqueueMapBuffer(
          pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status);
      check(status, "clEnqueueMapBuffer");
      return data_ = static_cast<std::byte*>(mapped);
    } catch (const clgemm::OpenClError&) {
      ordinary_.resize(bytes);
      return data_ = ordinary_.data();
    }
  }

  /// Starts to move its contents to or from a block of the buffer.
  void start(bool to_device, const cl::Buffer& buffer, const Storage& block) {
    const cl::CommandQueue& queue = Connection::get().copy_queue();
    moved_ = {};  // which a failure may have left
    if (block.is_tight()) {
      const std::size_t offset = size_of(block.offset, block);
      const std::size_t size = size_of(block.rows * block.cols, block);
      check(to_device
                ? queue.enqueueWriteBuffer(buffer, CL_FALSE, offset, size, data(), nullptr, &moved_)
                : queue.enqueueReadBuffer(buffer, CL_FALSE, offset, size, data(), nullptr, &moved_),
            to_device ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
    } else {
      using Triple = std::array<std::size_t, 3>;
      const Triple corner{size_of(block.offset % block.step, block),
                          static_cast<std::size_t>(block.offset / block.step), 0};
      const Triple size{size_of(block.rows, block), static_cast<std::size_t>(block.cols), 1};
      const std::size_t pitch = size_of(block.step, block);
      check(to_device ? queue.enqueueWriteBufferRect(buffer, CL_FALSE, corner, Triple{}, size,
                                                     pitch, 0, size[0], 0, data(), nullptr, &moved_)
                      : queue.enqueueReadBufferRect(buffer, CL_FALSE, corner, Triple{}, size, pitch,
                                                    0, size[0], 0, data(), nullptr, &moved_),
            to_device ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect");
    }
    check(queue.flush(), "clFlush");
  }

  void wait() { check(std::exchange(moved_, {}).wait(), "clWaitForEvents"); }

 private:
  cl::Buffer pinned_;
  std::vector<std::byte> ordinary_;
  std::byte* data_ = nullptr;
  cl::Event moved_;
};

/// Takes pieces through a ring of slots.
class Staging {
 public:
  static Staging& get() {
    static Staging& staging = *new Staging;  // never destroyed: the driver may be gone by then
    return staging;
  }

  void send(const std::vector<Piece>& pieces, const cl::Buffer& buffer) {
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (i >= slots_.size()) slot(i).wait();
      copy_on_threads(true, pieces[i].host, slot(i));
      slot(i).start(true, buffer, pieces[i].other);
    }
    for (std::size_t i = 0; i < std::min(pieces.size(), slots_.size()); ++i) slot(i).wait();
  }

  void fetch(const std::vector<Piece>& pieces, const cl::Buffer& buffer) {
    std::size_t started = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      for (; started < std::min(i + slots_.size(), pieces.size()); ++started) {
        slot(started).start(false, buffer, pieces[started].other);
      }
      slot(i).wait();
      copy_on_threads(false, pieces[i].host, slot(i));
    }
  }

 private:
  Slot& slot(std::size_t piece) { return slots_[piece % slots_.size()]; }

  void copy_on_threads(bool to_slot, const Storage& host, Slot& slot) {
    std::vector<Piece> tasks;
    cut({host, tight_copy_at(slot.data(), host)}, task_bytes, tasks);
    threads_.run(tasks.size(), [&](std::size_t i) {
      const auto& [callers, staged] = tasks[i];
      to_slot ? copy_columns(callers, staged) : copy_columns(staged, callers);
    });
  }

  std::array<Slot, 3> slots_;
  ThreadPool threads_{most_threads};
};

/// An array without gaps, as one column.
Storage as_column(const Storage& tight) {
  const auto [first, count] = tight.span();
  return {tight.data, tight.element_bytes, count, 1, count - 1, 0, first, count};
}

/// The matrix is dense, or has no gaps. Bands are only ever read, so their unused corners may come
/// along.
Index move_in_pieces(bool to_device, const Storage& host, const cl::Buffer& buffer) {
  Piece whole{host, host.tight()};
  if (host.is_tight() && (host.scheme != Scheme::dense || host.is_full())) {
    whole = {as_column(whole.host), as_column(whole.other)};
  }
  std::vector<Piece> pieces;
  cut(whole, piece_bytes, pieces);
  to_device ? Staging::get().send(pieces, buffer) : Staging::get().fetch(pieces, buffer);
  Index bytes = 0;
  for (const Piece& piece : pieces) bytes += piece.bytes();
  return bytes;
}

Index move(bool to_device, const Storage& host, const cl::Buffer& buffer) {
  if (host.scheme == Scheme::dense || host.is_tight()) {
    return move_in_pieces(to_device, host, buffer);
  }
  std::vector<std::byte> memory(static_cast<std::size_t>(host.tight_bytes()));
  const Storage tight = tight_copy_at(memory.data(), host);
  if (to_device) copy_columns(host, tight);
  const Index bytes = move_in_pieces(to_device, tight, buffer);
  if (!to_device) copy_columns(tight, host);
  return bytes;
}

}  // namespace

Index copy_to_device(const Storage& host, const cl::Buffer& buffer) {
  return move(true, host, buffer);
}

Index copy_to_host(const cl::Buffer& buffer, const Storage& host) {
  return move(false, host, buffer);
}

}  // namespace blas
