// Oracles whose distributions are known.

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "oracles/adaptation/shift.hpp"
#include "oracles/builtin.hpp"

namespace askbench {
namespace {

using std::numbers::pi;
using Point = std::span<const double>;

class Synthetic : public Shift {
 public:
  static std::vector<Parameter> parameters(std::vector<Parameter> own) {
    const Type size = types::whole(1, 50'000'000);
    own.insert(own.begin(),
               {{"source_size", size, 3200, "labelled source points"},
                {"target_size", size, 1200, "target points whose labels may be asked"},
                {"test_size", size, 5000, "further target points, for measuring error"}});
    return Shift::parameters(std::move(own));
  }

 protected:
  Synthetic(const Parameters& parameters, std::size_t dimension)
      : dimension_(dimension),
        source_size_(parameters["source_size"].count()),
        target_size_(parameters["target_size"].count()),
        test_size_(parameters["test_size"].count()) {
    constexpr std::size_t most_values = std::size_t{1} << 29U;
    if ((source_size_ + target_size_ + test_size_) * dimension > most_values)
      parameters.refuse(
          fmt::format("the three samples may have at most {} values in all", most_values));
  }

  Outline sized_outline(bool classes) const {
    return {.items = target_size_,
            .answers = {classes ? std::vector<std::string>{"0", "1"} : std::vector<std::string>{}},
            .constants = {{"dimension", dimension_}, {"source_size", source_size_}}};
  }

  /// Draws a point, and returns the one label that it has for good.
  virtual Adaptation::Label draw_point(bool target, std::span<double> point,
                                       Random& random) const = 0;

 private:
  Domains draw_domains(const Streams& streams, std::size_t spare) const final {
    return {sample(false, source_size_ + spare, streams("source")),
            sample(true, target_size_, streams("target")),
            sample(true, test_size_, streams("test"))};
  }

  Domain sample(bool target, std::size_t size, Random random) const {
    std::vector<double> points(dimension_ * size);
    auto labels = std::make_shared<std::vector<Adaptation::Label>>(size);
    for (std::size_t i = 0; i < size; ++i)
      (*labels)[i] =
          draw_point(target, std::span(points).subspan(i * dimension_, dimension_), random);
    return {{std::make_shared<DenseMatrix>(dimension_, std::move(points)), labels}};
  }

  std::size_t dimension_;
  std::size_t source_size_;
  std::size_t target_size_;
  std::size_t test_size_;
};

class Checkerboard final : public Synthetic {
 public:
  Checkerboard(const Parameters& parameters, const Inputs& /*inputs*/) : Synthetic(parameters, 2) {
    // The target spans whole quarter periods, over which |sin|^(1/6) has this mean.
    const double mean = std::tgamma(7.0 / 12) / (std::sqrt(pi) * std::tgamma(13.0 / 12));
    define(parameters, sized_outline(true),
           Law{.bayes = (1 - mean * mean) / 2,
               .in_source = [](Point x) { return x[0] <= 0.5 && x[1] <= 0.5; },
               .margin = [](Point x) { return std::pow(std::abs(wave(x)), 1.0 / 6); }});
  }

 private:
  /// P(label 1) = (1 - sign(s) |s|^(1/6)) / 2, for this s.
  static double wave(Point x) { return std::sin(2 * pi * x[0]) * std::sin(2 * pi * x[1]); }

  Adaptation::Label draw_point(bool target, std::span<double> point,
                               Random& random) const override {
    for (double& value : point)
      value = target ? -0.75 + 1.75 * random.uniform() : -1 + 1.5 * random.uniform();
    // A uniform draw is compared with that chance, both raised to the sixth power.
    const double draw = 1 - 2 * random.uniform();
    const double cube = draw * draw * draw;
    return wave(point) < cube * std::abs(cube) ? 1 : 0;
  }
};

/// Along the first axis lie three slabs, each uniform within: the source's own on [-1, 0), the
/// shared one on [0, overlap), and the target's own up to 1. Every other coordinate is uniform on
/// [0, 1).
class Smooth final : public Synthetic {
 public:
  Smooth(const Parameters& parameters, const Inputs& /*inputs*/)
      : Synthetic(parameters, parameters["dimension"].count()),
        wave_{parameters["amplitude"].real(), static_cast<double>(parameters["frequency"].count())},
        overlap_(parameters["overlap"].real()),
        outside_(parameters["outside"].real()),
        ratio_(parameters["ratio"].real()) {
    if (overlap_ == 1 && outside_ > 0)
      parameters["outside"].expected("0, as the overlap is the whole target");
    if (overlap_ == 0 && outside_ < 1) parameters["outside"].expected("1, as there is no overlap");
    if (ratio_ * (1 - outside_) > 1 + 1e-12)
      parameters["ratio"].expected(
          fmt::format("at most {}, which puts all the source in the overlap", 1 / (1 - outside_)));
    if (parameters["noise"].given()) noise_ = parameters["noise"].real();
    const bool line = parameters["dimension"].count() == 1;
    Outline outline = sized_outline(!noise_);
    outline.constants["lipschitz"] =
        wave_.amplitude * pi * wave_.frequency * (line ? 1 : std::numbers::sqrt2);
    outline.constants["weight_ratio"] = ratio_;
    const double bayes =
        noise_ ? *noise_ * *noise_ : (1 - wave_.amplitude * (line ? mean_swing() : 2 / pi)) / 2;
    define(parameters, std::move(outline),
           Law{.bayes = bayes,
               .in_source = [overlap = overlap_](Point x) { return x[0] < overlap; },
               .margin = [wave = wave_](Point x) { return std::abs(2 * wave.eta(x) - 1); },
               .weight_ratio =
                   [overlap = overlap_, ratio = ratio_, outside = outside_](Point centre,
                                                                            double radius) {
                     return outside == 0 || centre[0] + radius <= overlap ? ratio : 0;
                   }});
  }

 private:
  struct Wave {
    double amplitude;
    double frequency;

    double eta(Point x) const {
      return (1 + amplitude * std::sin(2 * pi * frequency * (x[0] + (x.size() > 1 ? x[1] : 0)))) /
             2;
    }
  };

  /// The mean of |sin| over a target on the line. In more dimensions the phase is uniform.
  double mean_swing() const {
    const auto integral = [&](double x) {
      const double halves = 2 * wave_.frequency * x;
      return (2 * std::floor(halves) + 1 - std::cos(pi * std::fmod(halves, 1))) /
             (2 * pi * wave_.frequency);
    };
    return (outside_ < 1 ? (1 - outside_) * integral(overlap_) / overlap_ : 0) +
           (outside_ > 0 ? outside_ * (integral(1) - integral(overlap_)) / (1 - overlap_) : 0);
  }

  Adaptation::Label draw_point(bool target, std::span<double> point,
                               Random& random) const override {
    const bool shared = random.uniform() < (1 - outside_) * (target ? 1 : ratio_);
    for (double& value : point) value = random.uniform();
    if (shared) {
      point[0] *= overlap_;
    } else {
      point[0] = target ? overlap_ + (1 - overlap_) * point[0] : point[0] - 1;
    }
    if (noise_) return wave_.eta(point) + *noise_ * random.normal();
    return random.uniform() < wave_.eta(point) ? 1 : 0;
  }

  Wave wave_;
  double overlap_;
  double outside_;
  double ratio_;
  std::optional<double> noise_;
};

}  // namespace

void add_synthetic_shifts(Registry& registry) {
  using namespace types;
  registry.add_oracle<Adaptation, Checkerboard>(
      {.name = "checkerboard",
       .summary = "Noisy squares in the plane. The source is uniform on [-1, 0.5]^2 and the target "
                  "on [-0.75, 1]^2. The Bayes error is 0.09498.",
       .source = "Berlind and Urner, ICML 2015",
       .parameters = Synthetic::parameters({})});
  registry.add_oracle<Adaptation, Smooth>(
      {.name = "smooth-shift",
       .summary = "A sine wave on the unit cube, whose constants are all known. P(label 1) is (1 + "
                  "amplitude sin(2 pi "
                  "frequency (x0 + x1))) / 2.",
       .parameters = Synthetic::parameters(
           {{"dimension", whole(1, 100'000), 2, "those after the second do not affect the label"},
            {"overlap", chance(), 0.5,
             "the source's support holds the target's points with x0 below this"},
            {"outside", chance(), 0.5, "the target's mass beyond that"},
            Parameter{"ratio", real_from(0), 1.0,
                      "the source's density over the target's within the overlap"}
                .idle_if([](const Value& oracle,
                            const Outline&) { return oracle["outside"].real() == 1; },
                         "`outside` leaves the target no mass in the overlap"),
            {"amplitude", chance(), 0.9, "how far the classes are apart"},
            Parameter{"frequency", whole(1, 1000), 1, "waves along each of the first two axes"}
                .idle_if([](const Value& oracle,
                            const Outline&) { return oracle["amplitude"].real() == 0; },
                         "the `amplitude` is 0"),
            {"noise", real_from(0), unset(),
             "makes it regression: the label is that chance plus this much Gaussian noise"}})});
}

}  // namespace askbench
