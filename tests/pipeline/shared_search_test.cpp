#include "pipeline/shared_search.hpp"

#include <deque>
#include <map>

#include "math/random.hpp"
#include "pipeline/site/searcher.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::pipeline {
BOOST_AUTO_TEST_SUITE(shared_search)

/// Workers that answer in any order among each other. A worker's name says how it misbehaves.
class PlayedExecutor final : public Executor {
 public:
  PlayedExecutor(Searchers searchers, std::uint64_t seed) : searchers_(std::move(searchers)), random_(seed) {}

  Seconds longest_wait{0};
  int tiles_answered = 0;

  void proceed() override {}
  void withdraw(std::uint64_t) override {}
  void encode(messages::Encode) override {}
  messages::Round multiply(Index, const Matrix&) override { return {}; }
  Searchers searchers() override { return searchers_; }

  std::uint64_t ask(const std::string& client, messages::Request request, bool) override {
    request.ticket = ++tickets_;
    workers_[client].requests.push_back(std::move(request));
    return tickets_;
  }

  std::optional<Answered> next_answer(Seconds timeout) override {
    longest_wait = std::max(longest_wait, timeout);
    const std::string& name = searchers_.names[random_() % searchers_.names.size()];
    auto& [searcher, requests] = workers_[name];
    if (name == "silent" || requests.empty()) return std::nullopt;
    if (name == "restarting" && random_() % 4 == 0) searcher = {};
    Answered answer{requests.front().ticket, searcher.answer(requests.front().body).value()};
    requests.pop_front();
    if (auto* found = std::get_if<messages::Found>(&answer.reply)) {
      ++tiles_answered;
      if (name == "wrong") found->neighbours.array() += 1;
    }
    return answer;
  }

 private:
  struct Worker {
    Searcher searcher;
    std::deque<messages::Request> requests;
  };

  Searchers searchers_;
  math::Random random_;
  std::map<std::string, Worker> workers_;
  std::uint64_t tickets_ = 0;
};

math::Candidates search_with(Executor& executor) {
  static math::Random random(1);
  static const Matrix points = math::gaussian(21000, 3, random);
  static std::vector<RowId> rows = math::row_range(0, points.rows());
  static const math::Cells cells = math::make_cells(points, rows, 1);
  const auto cluster = config::parse_cluster("[[client]]\nname = 'a'\ndata = 'x'", "c.toml");
  JobContext job(cluster, executor, [](const Event&) {}, {});
  return find_neighbours(job, cells, points, rows, 10);
}

BOOST_AUTO_TEST_CASE(the_neighbours_are_the_same_whichever_workers_stall_restart_or_err) {
  PlayedExecutor nobody({}, 0);
  const math::Candidates expected = search_with(nobody);
  for (std::uint64_t seed = 0; seed < 4; ++seed)
    for (const std::string other : {"sound too", "silent", "restarting", "wrong"}) {
      PlayedExecutor executor({{"sound", other}, seed % 2 == 0}, seed);
      BOOST_TEST((search_with(executor) == expected), other);
      BOOST_TEST(executor.tiles_answered > 0);
    }
}

BOOST_AUTO_TEST_CASE(the_server_waits_only_for_workers_that_share_its_cores) {
  for (const bool on_our_cores : {false, true}) {
    PlayedExecutor executor({{"sound"}, on_our_cores}, 1);
    search_with(executor);
    BOOST_TEST((executor.longest_wait > Seconds(0.01)) == on_our_cores);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::pipeline
