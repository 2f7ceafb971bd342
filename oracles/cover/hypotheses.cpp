#include "oracles/cover/hypotheses.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/math/buffer.hpp"
#include "sim/math/kernels.hpp"

namespace askbench {
namespace {

std::size_t words_for(std::size_t rows) { return round_up(rows, 512) / 64; }

void set_bit(std::span<std::uint64_t> bits, std::size_t row) {
  bits[row / 64] |= std::uint64_t{1} << row % 64;
}

}  // namespace

/// The rows that agree with some outcomes so far.
struct Hypotheses::Survivors {
  std::vector<std::uint64_t> bits;
  std::uint32_t count = 0;
  std::size_t depth = 0;
  /// For each test, how many have each of its outcomes. Empty until it is needed.
  std::vector<std::uint32_t> agreeing{};
  std::map<std::pair<Item, std::uint32_t>, std::shared_ptr<Survivors>> after{};
};

class Hypotheses::Memo {
 public:
  explicit Memo(const Hypotheses& table) : table_(table) {}

  const Hypotheses& table() const { return table_; }

  /// A row's rivals. Without classes the row itself is among them, as no test rules it out.
  std::shared_ptr<Survivors> start(std::size_t row) {
    const auto& classes = table_.classes_;
    auto& root = roots_[classes.empty() ? 0 : classes[row]];
    if (root) return root;
    std::vector<std::uint64_t> bits(table_.words_);
    for (std::size_t other = 0; other < table_.rows_; ++other) {
      if (classes.empty() || classes[other] != classes[row]) set_bit(bits, other);
    }
    root = survivors(std::move(bits), 0);
    return root;
  }

  std::shared_ptr<Survivors> after(Survivors& before, Item test, std::uint32_t outcome) {
    if (const auto known = before.after.find({test, outcome}); known != before.after.end())
      return known->second;
    std::vector<std::uint64_t> bits = before.bits;
    for (std::size_t mask = table_.first_mask_[test]; mask < table_.first_mask_[test + 1]; ++mask) {
      const bool own = mask - table_.first_mask_[test] + 1 == outcome;
      if (!own && outcome != 0) continue;
      const std::uint64_t* words = &table_.masks_[mask * bits.size()];
      for (std::size_t i = 0; i < bits.size(); ++i) bits[i] &= own ? words[i] : ~words[i];
    }
    auto next = survivors(std::move(bits), before.depth + 1);
    // Long prefixes seldom repeat. When memory is used up, all is forgotten and gathered anew.
    constexpr std::size_t deepest = 16;
    constexpr std::size_t most_bytes = std::size_t{1} << 26U;
    if (next->depth > deepest) return next;
    bytes_ += 256 + 8 * table_.words_ + 4 * (table_.first_mask_.back() + table_.tests());
    if (bytes_ <= most_bytes) return before.after[{test, outcome}] = next;
    bytes_ = 0;
    before.after.clear();
    for (auto& [name, root] : roots_) {
      if (root) root->after.clear();
    }
    return next;
  }

  /// Indexed by the test's first mask, plus the test, plus the outcome.
  std::span<const std::uint32_t> agreeing(Survivors& some) const {
    if (!some.agreeing.empty()) return some.agreeing;
    std::vector<std::uint32_t> counts(table_.first_mask_.back());
    count_common_bits(some.bits, table_.masks_, counts);
    some.agreeing.reserve(counts.size() + table_.tests());
    for (std::size_t test = 0; test < table_.tests(); ++test) {
      const auto own =
          std::span(counts).first(table_.first_mask_[test + 1]).subspan(table_.first_mask_[test]);
      some.agreeing.push_back(some.count - std::accumulate(own.begin(), own.end(), 0U));
      for (const std::uint32_t count : own) some.agreeing.push_back(count);
    }
    return some.agreeing;
  }

 private:
  static std::shared_ptr<Survivors> survivors(std::vector<std::uint64_t> bits, std::size_t depth) {
    std::uint32_t count = 0;
    count_common_bits(bits, bits, {&count, 1});
    return std::make_shared<Survivors>(Survivors{std::move(bits), count, depth});
  }

  const Hypotheses& table_;
  std::map<std::uint32_t, std::shared_ptr<Survivors>> roots_;
  std::size_t bytes_ = 0;
};

class Hypotheses::Progress final : public Coverage {
 public:
  Progress(Memo& memo, std::size_t row, std::uint32_t need)
      : memo_(memo),
        outcomes_(memo.table().outcomes_of(row)),
        left_(memo.start(row)),
        goal_(left_->count - need) {}

  std::unique_ptr<Coverage> copy() const override { return std::make_unique<Progress>(*this); }
  double deficit() const override { return std::max(left_->count, goal_) - goal_; }

  void gains(std::span<double> gains) const override {
    const auto agreeing = memo_.agreeing(*left_);
    const auto& first_mask = memo_.table().first_mask_;
    const std::uint32_t count = std::max(left_->count, goal_);
    for (std::size_t test = 0; test < gains.size(); ++test) {
      gains[test] = count - std::max(agreeing[first_mask[test] + test + outcomes_[test]], goal_);
    }
  }

  void add(Item test) override {
    if (left_->count > goal_) left_ = memo_.after(*left_, test, outcomes_[test]);
  }

 private:
  Memo& memo_;
  std::span<const std::uint32_t> outcomes_;
  std::shared_ptr<Survivors> left_;
  std::uint32_t goal_;  ///< So many survivors, or fewer, cover the objective.
};

class Hypotheses::RulingOut final : public Objective {
 public:
  RulingOut(std::shared_ptr<Memo> memo, std::size_t row, std::size_t leave)
      : memo_(std::move(memo)), row_(row) {
    const Hypotheses& table = memo_->table();
    const std::size_t rivals = memo_->start(row)->count - (table.classes_.empty() ? 1 : 0);
    need_ = static_cast<std::uint32_t>(
        rivals - std::min(rivals, std::max<std::size_t>(leave - 1, table.twin_rivals_[row])));
  }

  double need() const override { return need_; }
  bool whole_units() const override { return true; }
  std::unique_ptr<Coverage> start() const override {
    return std::make_unique<Progress>(*memo_, row_, need_);
  }

 private:
  std::shared_ptr<Memo> memo_;
  std::size_t row_;
  std::uint32_t need_;
};

std::size_t Hypotheses::bytes_for(std::span<const Labels> tests) {
  std::size_t masks = 0;
  for (const Labels& test : tests) masks += test.classes.size() - 1;
  return 8 * masks * words_for(tests[0].ids.size());
}

Hypotheses::Hypotheses(std::span<const Labels> tests, const std::optional<Labels>& classes)
    : rows_(tests[0].ids.size()),
      words_(words_for(rows_)),
      outcomes_(rows_ * tests.size()),
      masks_(bytes_for(tests) / 8),
      twin_rivals_(rows_) {
  for (const Labels& test : tests)
    first_mask_.push_back(first_mask_.back() + test.classes.size() - 1);
  for (std::size_t row = 0; row < rows_; ++row) {
    for (std::size_t test = 0; test < tests.size(); ++test) {
      const std::uint32_t outcome = outcomes_[row * tests.size() + test] = tests[test].ids[row];
      if (outcome > 0)
        set_bit(std::span(masks_).subspan((first_mask_[test] + outcome - 1) * words_), row);
    }
  }
  if (classes) classes_ = classes->ids;
  const auto class_of = [&](std::uint32_t row) { return classes ? classes_[row] : row; };
  const auto before = [&](Item a, Item b) {
    return std::ranges::lexicographical_compare(outcomes_of(a), outcomes_of(b));
  };
  std::vector<Item> order = first_items(rows_);
  std::ranges::sort(order, before);
  for (auto first = order.begin(); first != order.end();) {
    const std::span twins(
        first, std::find_if(first + 1, order.end(), [&](Item row) { return before(*first, row); }));
    std::map<std::uint32_t, std::uint32_t> by_class;
    for (const Item row : twins) ++by_class[class_of(row)];
    for (const Item row : twins)
      twin_rivals_[row] = static_cast<std::uint32_t>(twins.size()) - by_class[class_of(row)];
    first += std::ssize(twins);
  }
}

std::shared_ptr<Hypotheses::Memo> Hypotheses::new_memo() const {
  return std::make_shared<Memo>(*this);
}

std::shared_ptr<const Objective> Hypotheses::objective(const std::shared_ptr<Memo>& memo,
                                                       std::size_t row, std::size_t leave) {
  return std::make_shared<RulingOut>(memo, row, leave);
}

}  // namespace askbench
