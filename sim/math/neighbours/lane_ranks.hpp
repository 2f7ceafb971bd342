// Two ways to keep the nearest points of a block of queries, one query in each SIMD lane. Highway
// reads this once for each of its targets.
#if defined(ASKBENCH_LANE_RANKS) == defined(HWY_TARGET_TOGGLE)
#ifdef ASKBENCH_LANE_RANKS
#undef ASKBENCH_LANE_RANKS
#else
#define ASKBENCH_LANE_RANKS
#endif

#include <algorithm>
#include <bit>
#include <vector>

#include "sim/math/buffer.hpp"
#include "sim/math/lanes.hpp"
#include "sim/math/neighbours/nearest_set.hpp"
#include "sim/math/neighbours/search_methods.hpp"

HWY_BEFORE_NAMESPACE();
namespace askbench::HWY_NAMESPACE {

using Reals = Widest<double>;
constexpr std::size_t block_lanes = hn::MaxLanes(Widest<std::int32_t>{});
constexpr std::size_t vector_lanes = hn::MaxLanes(Reals{});

/// One distance for each query of a block.
using Distances = std::array<hn::Vec<Reals>, block_lanes / vector_lanes>;

/// A bit for each lane in which a <= b.
HWY_INLINE std::uint64_t at_most(const Distances& a, const Distances& b) {
  std::uint64_t bits = 0;
  for (std::size_t part = 0; part < a.size(); ++part)
    bits |= bits_of(Reals{}, a[part] <= b[part]) << part * vector_lanes;
  return bits;
}

/// A heap for each lane.
class LaneHeaps {
 public:
  explicit LaneHeaps(const Wanted& wanted)
      : heaps_(block_lanes, NearestSet(wanted.count, wanted.spare)) {}

  void clear() {
    for (NearestSet& heap : heaps_) heap.clear();
    reach_.fill(hn::Set(Reals{}, HUGE_VAL));
  }

  /// No farther point can enter.
  const Distances& reach() const { return reach_; }

  /// `distances_to(i)` gives the distances from the queries to the point `ids[i]`.
  void offer(std::span<const std::uint32_t> ids, const auto& distances_to) {
    std::array<double, block_lanes> each;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Distances distances = distances_to(i);
      for (std::size_t part = 0; part < distances.size(); ++part)
        hn::StoreU(distances[part], Reals{}, &each[part * vector_lanes]);
      for (std::uint64_t lanes = at_most(distances, reach_); lanes != 0; lanes &= lanes - 1)
        heaps_[std::countr_zero(lanes)].offer({each[std::countr_zero(lanes)], ids[i]});
    }
    std::ranges::transform(heaps_, each.begin(), &NearestSet::reach);
    for (std::size_t part = 0; part < reach_.size(); ++part)
      reach_[part] = hn::LoadU(Reals{}, &each[part * vector_lanes]);
  }

  std::span<const Neighbour> nearest(std::size_t lane) { return heaps_[lane].sorted(); }

 private:
  Distances reach_{};
  std::vector<NearestSet> heaps_;
};

/// The same without branches, for a few neighbours. Each point that any lane might want goes into a
/// log. A lane ranks them by a 32-bit key: the leading bits of the distance as a float, and then
/// the place in the log. Keys can misorder only nearly equal distances, which are sorted at the
/// end.
class LaneRanks {
 public:
  /// The cost grows with the square of the count.
  static constexpr std::size_t most = 256;

  /// Distances far from the `usual` one leave the range of floats, which costs only time.
  LaneRanks(const Wanted& wanted, double usual)
      : count_(wanted.count),
        places_(static_cast<std::int32_t>(std::bit_ceil(count_ * block_lanes * 16) - 1)),
        scale_(std::ldexp(1.0, 60 - std::ilogb(std::clamp(usual, 1e-250, 1e250)))),
        keys_((count_ + 1) * block_lanes),
        nearest_(count_),
        fallback_(count_, wanted.spare) {}

  void clear() {
    logged_ = 0;
    std::ranges::fill(keys_.span(), vacant);
    reach_.fill(hn::Set(Reals{}, HUGE_VAL));
  }

  const Distances& reach() const { return reach_; }

  void offer(std::span<const std::uint32_t> ids, const auto& distances_to) {
    if (ids_.size() <= logged_ + ids.size()) {
      ids_.resize(2 * (logged_ + ids.size()));
      distances_.resize(ids_.size() * block_lanes);
      rounded_.resize(distances_.size());
    }
    const Distances reach = reach_;
    const auto scale = hn::Set(Reals{}, scale_);
    const std::span logged_ids(ids_);
    const std::span exact(distances_);
    const std::span rounded(rounded_);
    std::size_t end = logged_;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Distances distances = distances_to(i);
      for (std::size_t part = 0; part < distances.size(); ++part) {
        const std::size_t at = end * block_lanes + part * vector_lanes;
        hn::StoreU(distances[part], Reals{}, &exact[at]);
        hn::StoreU(hn::DemoteTo(Part{}, distances[part] * scale), Part{}, &rounded[at]);
      }
      logged_ids[end] = ids[i];
      end += at_most(distances, reach) != 0 ? 1 : 0;
    }
    if (end == logged_) return;
    for (; logged_ + 1 < end; logged_ += 2) insert(key_of(logged_), key_of(logged_ + 1));
    if (logged_ < end) insert(key_of(logged_++), hn::Set(Keys{}, vacant));
    shorten_reach();
  }

  /// Valid until the next call.
  std::span<const Neighbour> nearest(std::size_t lane) {
    const std::int32_t* const keys = &keys_.span()[lane];
    const auto logged = [exact = &distances_[lane], ids = ids_.data()](std::size_t place) {
      return Neighbour{exact[place * block_lanes], ids[place]};
    };
    const bool tied = (keys[(count_ - 1) * block_lanes] ^ keys[count_ * block_lanes]) <= places_;
    if (tied || std::cmp_greater(logged_, places_)) {
      const std::int32_t last = keys[(count_ - 1) * block_lanes] | places_;
      fallback_.clear();
      for (std::size_t place = 0; place < logged_; ++place) {
        if (std::bit_cast<std::int32_t>(rounded_[place * block_lanes + lane]) <= last)
          fallback_.offer(logged(place));
      }
      return fallback_.sorted();
    }
    const std::span found(nearest_);
    bool sorted = true;
    double before = -1;
    for (std::size_t rank = 0; rank < found.size(); ++rank) {
      found[rank] = logged(static_cast<std::size_t>(keys[rank * block_lanes] & places_));
      sorted &= std::exchange(before, found[rank].distance) < found[rank].distance;
    }
    if (!sorted) std::ranges::sort(found, std::less{});
    return found;
  }

 private:
  using Keys = Widest<std::int32_t>;
  using Part = hn::Rebind<float, Reals>;

  static constexpr std::int32_t vacant = INT32_MAX;

  hn::Vec<Keys> key_of(std::size_t place) const {
    const auto bits =
        hn::BitCast(Keys{}, hn::LoadU(Widest<float>{}, &rounded_[place * block_lanes]));
    return hn::Or(hn::AndNot(hn::Set(Keys{}, places_), bits),
                  hn::Set(Keys{}, static_cast<std::int32_t>(place) & places_));
  }

  /// Merges two keys into each lane's sorted ones.
  void insert(hn::Vec<Keys> a, hn::Vec<Keys> b) {
    const auto low = hn::Min(a, b);
    const auto high = hn::Max(a, b);
    auto one_up = hn::Zero(Keys{});
    auto two_up = hn::Set(Keys{}, vacant);
    const std::span keys = keys_.span();
    HWY_UNROLL(2)
    for (std::size_t at = 0; at < keys.size(); at += block_lanes) {
      const auto here = hn::Load(Keys{}, &keys[at]);
      hn::Store(hn::Min(here, hn::Min(hn::Max(one_up, low), hn::Max(two_up, high))), Keys{},
                &keys[at]);
      two_up = one_up;
      one_up = here;
    }
  }

  /// Sets each lane's reach just above every distance that rounds to its last neighbour's key.
  void shorten_reach() {
    const hn::RebindToSigned<Part> words;
    const auto infinity = hn::Set(words, std::bit_cast<std::int32_t>(HUGE_VALF) - 1);
    for (std::size_t part = 0; part < reach_.size(); ++part) {
      const auto key =
          hn::Load(words, &keys_.span()[(count_ - 1) * block_lanes + part * vector_lanes]);
      const auto after =
          hn::Min(hn::Or(key, hn::Set(words, places_)), infinity) + hn::Set(words, 1);
      reach_[part] =
          hn::PromoteTo(Reals{}, hn::BitCast(Part{}, after)) * hn::Set(Reals{}, 1 / scale_);
    }
  }

  Distances reach_{};
  std::size_t count_;
  std::int32_t places_;        ///< The bits of a key that hold a place.
  double scale_;               ///< A power of two.
  Buffer<std::int32_t> keys_;  ///< A vector for each rank, and one more to show a tie for the last.
  std::size_t logged_ = 0;
  std::vector<std::uint32_t> ids_;
  std::vector<double> distances_;
  std::vector<float> rounded_;
  std::vector<Neighbour> nearest_;
  NearestSet fallback_;  ///< For a lane whose keys cannot tell which point is its last.
};

}  // namespace askbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
