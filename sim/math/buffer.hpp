#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace askbench {

/// Uninitialised memory aligned for vector loads. A large block is put on huge pages, which cuts
/// the page faults of filling it and the TLB misses of reading its rows out of order.
std::shared_ptr<void> allocate_aligned(std::size_t bytes);

/// A fixed number of plain values in such memory.
template <class T>
  requires std::is_trivial_v<T>
class Buffer {
 public:
  explicit Buffer(std::size_t size) : memory_(allocate_aligned(size * sizeof(T))), size_(size) {}
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(const Buffer&) = delete;
  Buffer& operator=(Buffer&&) noexcept = default;
  ~Buffer() = default;

  std::span<T> span() { return {static_cast<T*>(memory_.get()), size_}; }
  std::span<const T> span() const { return {static_cast<const T*>(memory_.get()), size_}; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_;
};

/// Numbers that start on a cache line. Vector loops that store across lines are slower.
using AlignedReals = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;
constexpr std::size_t reals_per_line = 8;

/// The least multiple of `unit` that is at least `count`.
constexpr std::size_t round_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

}  // namespace askbench
