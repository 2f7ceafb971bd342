// Synthetic pools of queries, each of which wants some topics served.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/builtin.hpp"
#include "oracles/cover/rounds.hpp"
#include "oracles/cover/topic_objective.hpp"

namespace askbench {
namespace {

using Service = TopicObjective::Service;

/// Each query weighs a few random topics, and needs a share of what all the items could give it.
class TopicOracle : public Rounds {
 public:
  static std::vector<Parameter> parameters(std::vector<Parameter> own) {
    using namespace types;
    own.insert(
        own.begin(),
        {{"items", whole(1, 10'000), 20, "things to order"},
         {"topics", whole(1, 10'000), 30, "topics, or clients"},
         {"queries", whole(1, 100'000), 50, "objectives in the pool, drawn for each trial"},
         {"query_topics", whole(1), 3, "random topics that a query wants, with random weights"},
         {"need", chance(), 1.0,
          "the share of the weight that all the items serve which covers a query"}});
    return Rounds::parameters(std::move(own));
  }

 protected:
  TopicOracle(const Parameters& parameters, Service service)
      : service_(service),
        topics_(parameters["topics"].count()),
        wanted_(parameters["query_topics"].count()),
        share_(parameters["need"].real()) {
    if (wanted_ > topics_)
      parameters["query_topics"].expected(fmt::format("at most topics, which is {}", topics_));
    define(parameters, std::vector<double>(parameters["items"].count(), 1),
           std::vector<double>(parameters["queries"].count(), 1));
  }

  virtual SparseRows draw_strengths(std::size_t topics, Random& random) const = 0;

 private:
  bool numbered_by_rows() const final { return false; }

  void draw_pool(const Streams& streams) final {
    Random random = streams("strengths");
    strengths_ =
        std::make_shared<TopicObjective::Strengths>(draw_strengths(topics_, random), topics_);
    streams_ = streams;
  }

  std::shared_ptr<const Objective> make_objective(std::size_t index) final {
    Random random = streams_(fmt::format("query {}", index));
    std::vector<double> weights(topics_);
    for (double& weight : std::span(weights).first(wanted_)) weight = 0.5 + random.uniform();
    random.shuffle(std::span(weights));
    const double need = share_ * TopicObjective::most_served(strengths_, weights, service_);
    return std::make_shared<TopicObjective>(strengths_, weights, service_, need);
  }

  Service service_;
  std::size_t topics_;
  std::size_t wanted_;
  double share_;
  std::shared_ptr<const TopicObjective::Strengths> strengths_;
  Streams streams_;
};

class SearchRanking final : public TopicOracle {
 public:
  SearchRanking(const Parameters& parameters, const Inputs& /*inputs*/)
      : TopicOracle(parameters, Service::independent),
        breadth_(parameters["breadth"].real()),
        strength_(parameters["strength"].real()) {}

 private:
  SparseRows draw_strengths(std::size_t topics, Random& random) const override {
    std::vector<std::size_t> homes(topics);  // Every topic has at least one result.
    for (std::size_t& home : homes) home = random.below(setup().items());
    SparseRows strengths;
    for (std::size_t item = 0; item < setup().items(); ++item) {
      for (std::uint32_t topic = 0; topic < topics; ++topic) {
        if (random.uniform() < breadth_ || homes[topic] == item) strengths.push(topic, strength_);
      }
      strengths.end_row();
    }
    return strengths;
  }

  double breadth_;
  double strength_;
};

class FacilityLocation final : public TopicOracle {
 public:
  FacilityLocation(const Parameters& parameters, const Inputs& /*inputs*/)
      : TopicOracle(parameters, Service::best), reach_(parameters["reach"].real()) {}

 private:
  SparseRows draw_strengths(std::size_t topics, Random& random) const override {
    std::vector<double> places(2 * (topics + setup().items()));  // The clients, and then the sites.
    for (double& coordinate : places) coordinate = random.uniform();
    SparseRows strengths;
    for (std::size_t site = topics; 2 * site < places.size(); ++site) {
      for (std::size_t client = 0; client < topics; ++client) {
        const double distance = std::hypot(places[2 * site] - places[2 * client],
                                           places[2 * site + 1] - places[2 * client + 1]);
        strengths.push(static_cast<std::uint32_t>(client), std::exp(-distance / reach_));
      }
      strengths.end_row();
    }
    return strengths;
  }

  double reach_;
};

}  // namespace

void add_search_ranking(Registry& registry) {
  registry.add_oracle<Cover, SearchRanking>(
      {.name = "search-ranking",
       .summary = "Results are ranked so that each query soon has its topics covered.",
       .parameters = TopicOracle::parameters(
           {{"breadth", types::chance(), 0.15, "the chance that a result speaks of a topic"},
            {"strength", types::chance(), 1.0, "the chance that it then covers it"}})});
}

void add_facility_location(Registry& registry) {
  registry.add_oracle<Cover, FacilityLocation>(
      {.name = "facility-location",
       .summary = "Sites in the unit square are opened in order, and each client is served by the "
                  "nearest.",
       .parameters = TopicOracle::parameters(
           {{"reach", types::real_above(0), 0.3, "service is exp(-distance / reach)"}})});
}

}  // namespace askbench
