#include "oracles/cover/rotated.hpp"

#include <algorithm>

namespace askbench {
namespace {

class RotatedCoverage final : public Coverage {
 public:
  RotatedCoverage(std::unique_ptr<Coverage> plain, std::size_t items, std::size_t places)
      : plain_(std::move(plain)), items_(items), places_(places) {}

  std::unique_ptr<Coverage> copy() const override {
    return std::make_unique<RotatedCoverage>(plain_->copy(), items_, places_);
  }
  double deficit() const override { return plain_->deficit(); }
  void gains(std::span<double> gains) const override {
    plain_->gains(gains);
    std::ranges::rotate(gains, gains.end() - static_cast<std::ptrdiff_t>(places_));
  }
  void add(Item item) override {
    plain_->add(static_cast<Item>((item + items_ - places_) % items_));
  }

 private:
  std::unique_ptr<Coverage> plain_;
  std::size_t items_;
  std::size_t places_;
};

class Rotated final : public Objective {
 public:
  Rotated(std::shared_ptr<const Objective> plain, std::size_t items, std::size_t places)
      : plain_(std::move(plain)), items_(items), places_(places) {}

  double need() const override { return plain_->need(); }
  bool whole_units() const override { return plain_->whole_units(); }
  std::unique_ptr<Coverage> start() const override {
    return std::make_unique<RotatedCoverage>(plain_->start(), items_, places_);
  }

 private:
  std::shared_ptr<const Objective> plain_;
  std::size_t items_;
  std::size_t places_;
};

}  // namespace

std::shared_ptr<const Objective> rotated(std::shared_ptr<const Objective> objective,
                                         std::size_t items, std::size_t places) {
  return std::make_shared<Rotated>(std::move(objective), items, places);
}

}  // namespace askbench
