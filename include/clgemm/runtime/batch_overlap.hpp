#pragma once

// Exact overlap among the members of batches, which may interleave.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "members.hpp"
#include "overlap.hpp"

namespace clgemm::detail {

/// All that a checked operand occupies: the same pieces for each member.
struct Occupancy {
  const char* name;
  std::vector<Footprint> pieces;  // of a member with offset 0, in rising order
  Members members{};
  Index element_bytes = 0;

  bool empty() const { return members.count == 0 || pieces.empty() || pieces[0].count == 0; }

  /// Of one member.
  Index span() const { return pieces.back().end() - pieces[0].first; }

  /// From the first byte to the last.
  Footprint bounds() const {
    Index nearest = members.offset_of(0);
    Index farthest = members.offset_of(members.period - 1);
    for (Index z = 0; members.is_listed() && z < members.period; ++z) {
      nearest = smaller(nearest, members.offset_of(z));
      farthest = larger(farthest, members.offset_of(z));
    }
    const Index bytes = (farthest - nearest) * element_bytes + span();
    return {pieces[0].space, pieces[0].first + nearest * element_bytes, bytes, bytes, 1};
  }

  std::string member_name(Index z) const {
    return members.is_batch ? text({"member ", z, " of ", name}) : name;
  }
};

/// Finds two pieces that overlap, without trying each pair. Only those are tried whose bytes
/// interleave, and which also meet modulo the pitch.
class OverlapSearch {
 public:
  /// The output's members must be apart from the input's or, with no input, from each other.
  OverlapSearch(const Occupancy& output, const Occupancy* input) : output_(output), input_(input) {
    add(output);
    if (input != nullptr) add(*input);
  }

  void check() {
    sort(pieces_);
    for (std::size_t first = 0, end = 0; first < pieces_.size(); first = end) {
      for (Index reach = pieces_[first].to; end < pieces_.size() && pieces_[end].from < reach;)
        reach = larger(reach, pieces_[end++].to);
      if (end - first > 1) check_interleaved(first, end);
    }
  }

 private:
  struct Piece {
    Index from, to;  // the range by which it is sorted and swept
    Footprint footprint;
    Index member;
    const Occupancy* owner;
  };

  static void sort(std::vector<Piece>& pieces) {
    std::sort(pieces.begin(), pieces.end(),
              [](const Piece& x, const Piece& y) { return x.from < y.from; });
  }

  void add(const Occupancy& x) {
    for (Index z = 0; z < x.members.period; ++z) {
      for (Footprint piece : x.pieces) {
        piece.first += x.members.offset_of(z) * x.element_bytes;
        pieces_.push_back({piece.first, piece.end(), piece, z, &x});
        if (piece.count > 1) pitch_ = std::gcd(pitch_, piece.pitch);
      }
    }
  }

  void check_interleaved(std::size_t first, std::size_t end) const {
    std::vector<Piece> arcs;
    for (std::size_t i = first; i < end; ++i) {
      Piece arc = pieces_[i];
      if (pitch_ > 0) arc.from %= pitch_;
      arc.to = arc.from + arc.footprint.length;
      arcs.push_back(arc);
      if (pitch_ > 0 && arc.to > pitch_)
        arcs.push_back({0, arc.to - pitch_, arc.footprint, arc.member, arc.owner});
    }
    sort(arcs);

    // Each arc meets the earlier ones that reach it. Inputs may repeat, and never meet one another.
    std::vector<const Piece*> outputs;
    std::vector<const Piece*> inputs;
    for (const Piece& arc : arcs) {
      const bool is_output = arc.owner == &output_;
      std::vector<const Piece*>& rivals = is_output && input_ != nullptr ? inputs : outputs;
      const auto is_past = [&](const Piece* rival) { return rival->to <= arc.from; };
      rivals.erase(std::remove_if(rivals.begin(), rivals.end(), is_past), rivals.end());
      for (const Piece* rival : rivals) check_pair(arc, *rival);
      (is_output ? outputs : inputs).push_back(&arc);
    }
  }

  void check_pair(const Piece& x, const Piece& y) const {
    if ((input_ == nullptr && x.member == y.member) || !overlap(x.footprint, y.footprint)) return;
    const bool x_leads = input_ != nullptr ? x.owner == &output_ : x.member < y.member;
    const Piece& lead = x_leads ? x : y;
    const Piece& other = x_leads ? y : x;
    fail({output_.member_name(lead.member), " overlaps ", other.owner->member_name(other.member)});
  }

  const Occupancy& output_;
  const Occupancy* input_;
  std::vector<Piece> pieces_;
  Index pitch_ = 0;
};

inline void check_members_apart(const Occupancy& output) {
  const Members& members = output.members;
  if (output.empty() || members.count == 1) return;
  if (members.period < members.count)
    fail({output.member_name(0), " overlaps ", output.member_name(members.period)});

  // Even strides mostly put the members one after another, or their lines side by side.
  const Index stride = members.stride * output.element_bytes;
  const Footprint& lines = output.pieces[0];
  const bool lie_side_by_side = output.pieces.size() == 1 && stride >= lines.length &&
                                (members.count - 1) * stride + lines.length <= lines.pitch;
  if (stride < output.span() && !lie_side_by_side) OverlapSearch(output, nullptr).check();
}

inline void check_apart(const Occupancy& output, const Occupancy& input) {
  if (output.empty() || input.empty() || output.pieces[0].space != input.pieces[0].space) return;
  if (overlap(output.bounds(), input.bounds())) OverlapSearch(output, &input).check();
}

}  // namespace clgemm::detail
