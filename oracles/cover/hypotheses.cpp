#include "oracles/cover/hypotheses.hpp"

#include <algorithm>
#include <map>

#include "sim/math/bits.hpp"

namespace askbench {

/// The rows that agree with some outcomes so far.
struct Hypotheses::Survivors {
  std::vector<std::uint64_t> bits;
  std::uint32_t count = 0;
  std::size_t depth = 0;
  /// How many of the rows each mask holds, and how many have an unusual outcome in each test. Both
  /// are empty until they are needed.
  std::vector<std::uint32_t> in_mask{};
  std::vector<std::int32_t> unusual{};
  /// The rows that survive one more outcome, keyed by its test and its mask, or `usual` for none.
  std::map<std::pair<Item, std::uint32_t>, std::shared_ptr<Survivors>> after{};

  static constexpr std::uint32_t usual = ~0U;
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
      if (mask != outcome && outcome != Survivors::usual) continue;
      const std::uint64_t flip = mask == outcome ? 0 : ~std::uint64_t{0};
      const std::uint64_t* words = &table_.masks_[mask * bits.size()];
      for (std::size_t i = 0; i < bits.size(); ++i) bits[i] &= words[i] ^ flip;
    }
    auto next = survivors(std::move(bits), before.depth + 1);
    // Long prefixes seldom repeat. When the memo is full, it is emptied and filled anew.
    constexpr std::size_t deepest = 16;
    constexpr std::size_t most_memo_bytes = std::size_t{1} << 26U;
    if (next->depth > deepest) return next;
    bytes_ += 256 + 8 * table_.words_ + 4 * (table_.first_mask_.back() + table_.tests());
    if (bytes_ <= most_memo_bytes) return before.after[{test, outcome}] = next;
    bytes_ = 0;
    before.after.clear();
    for (auto& [name, root] : roots_) {
      if (root) root->after.clear();
    }
    return next;
  }

  /// Fills in the counts. Given `before`, the survivors of one test earlier, it can count the rows
  /// lost since instead, if those are fewer than the rows left.
  void tally(Survivors& some, const Survivors* before) const {
    if (!some.unusual.empty()) return;
    if (before != nullptr && !before->unusual.empty() && before->count < 2 * some.count) {
      std::vector<std::uint64_t> lost(some.bits.size());
      std::ranges::transform(before->bits, some.bits, lost.begin(), std::bit_xor{});
      some.in_mask = table_.masks_by_row_.count(lost);
      std::ranges::transform(before->in_mask, some.in_mask, some.in_mask.begin(), std::minus{});
    } else {
      some.in_mask = table_.masks_by_row_.count(some.bits);
    }
    some.unusual.resize(table_.tests());
    for (std::size_t mask = 0; mask < some.in_mask.size(); ++mask)
      some.unusual[table_.test_of_[mask]] += static_cast<std::int32_t>(some.in_mask[mask]);
  }

 private:
  static std::shared_ptr<Survivors> survivors(std::vector<std::uint64_t> bits, std::size_t depth) {
    const auto count = static_cast<std::uint32_t>(count_bits(bits));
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
        masks_by_row_(memo.table().masks_by_row_.of(row)),
        left_(memo.start(row)),
        goal_(left_->count - need) {}

  std::unique_ptr<Coverage> copy() const override { return std::make_unique<Progress>(*this); }
  double deficit() const override { return std::max(left_->count, goal_) - goal_; }

  void gains(std::span<double> gains) const override {
    memo_.tally(*left_, before_.get());
    const double most = deficit();
    std::ranges::transform(left_->unusual, gains.begin(),
                           [=](double gone) { return std::min(gone, most); });
    for (const std::uint32_t mask : masks_by_row_)
      gains[memo_.table().test_of_[mask]] =
          std::min<double>(left_->count - left_->in_mask[mask], most);
  }

  void add(Item test) override {
    if (left_->count <= goal_) return;
    const auto& first_mask = memo_.table().first_mask_;
    const auto mark = std::ranges::lower_bound(masks_by_row_, first_mask[test]);
    const bool marked = mark != masks_by_row_.end() && *mark < first_mask[test + 1];
    before_ = std::move(left_);
    left_ = memo_.after(*before_, test, marked ? *mark : Survivors::usual);
  }

 private:
  Memo& memo_;
  std::span<const std::uint32_t> masks_by_row_;
  std::shared_ptr<Survivors> before_;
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
      masks_(bytes_for(tests) / 8),
      twin_rivals_(rows_) {
  if (classes) classes_ = classes->ids;
  mark(tests);
  count_twins();
}

void Hypotheses::mark(std::span<const Labels> tests) {
  for (const Labels& test : tests) {
    std::vector<std::uint32_t> sizes(test.classes.size());
    for (const std::uint32_t outcome : test.ids) ++sizes[outcome];
    const auto usual = static_cast<std::uint32_t>(std::ranges::max_element(sizes) - sizes.begin());
    for (std::size_t row = 0; row < rows_; ++row) {
      const std::uint32_t outcome = test.ids[row];
      if (outcome == usual) continue;
      const std::size_t mask = test_of_.size() + outcome - (outcome > usual ? 1 : 0);
      set_bit(std::span(masks_).subspan(mask * words_), row);
    }
    test_of_.resize(test_of_.size() + sizes.size() - 1, static_cast<Item>(first_mask_.size() - 1));
    first_mask_.push_back(static_cast<std::uint32_t>(test_of_.size()));
  }
  masks_by_row_ = RowMasks(masks_, words_, rows_);
}

void Hypotheses::count_twins() {
  const auto class_of = [&](Item row) { return classes_.empty() ? row : classes_[row]; };
  const auto before = [&](Item a, Item b) {
    return std::ranges::lexicographical_compare(masks_by_row_.of(a), masks_by_row_.of(b));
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
