#include "actors/job/shared_search.hpp"

#include <deque>
#include <map>

#include "actors/client/searcher.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::actors {
BOOST_AUTO_TEST_SUITE(shared_search)

/// Workers that answer in any order among each other. A worker's name says how it misbehaves.
class PlayedCrew final : public Crew {
 public:
  PlayedCrew(Searchers searchers, std::uint64_t seed) : searchers_(std::move(searchers)), random_(seed) {}

  Seconds longest_wait{0};
  int tiles_answered = 0;

  void proceed() override {}
  void withdraw(std::uint64_t) override {}
  void encode(messages::Encode) override {}
  messages::Round multiply(Index, const Matrix&) override { return {}; }
  Searchers searchers() override { return searchers_; }

  std::uint64_t ask(const std::string& client, messages::Errand errand, bool) override {
    errand.ticket = ++tickets_;
    workers_[client].errands.push_back(std::move(errand));
    return tickets_;
  }

  std::optional<Answered> next_answer(Seconds timeout) override {
    longest_wait = std::max(longest_wait, timeout);
    const std::string& name = searchers_.names[random_() % searchers_.names.size()];
    auto& [searcher, errands] = workers_[name];
    if (name == "silent" || errands.empty()) return std::nullopt;
    if (name == "restarting" && random_() % 4 == 0) searcher = {};
    Answered answer{errands.front().ticket, searcher.answer(errands.front().request).value()};
    errands.pop_front();
    if (auto* found = std::get_if<messages::Found>(&answer.reply)) {
      ++tiles_answered;
      if (name == "wrong") found->neighbours.array() += 1;
    }
    return answer;
  }

 private:
  struct Worker {
    Searcher searcher;
    std::deque<messages::Errand> errands;
  };

  Searchers searchers_;
  math::Random random_;
  std::map<std::string, Worker> workers_;
  std::uint64_t tickets_ = 0;
};

math::Candidates search_with(Crew& crew) {
  static math::Random random(1);
  static const Matrix points = math::gaussian(21000, 3, random);
  static std::vector<RowId> rows = math::row_range(0, points.rows());
  static const math::Cells cells = math::make_cells(points, rows, 1);
  const auto cluster = config::parse_cluster("[[client]]\nname = 'a'\ndata = 'x'", "c.toml");
  io::EventLog unread;
  JobContext job(cluster, crew, unread, {});
  return find_neighbours(job, cells, points, rows);
}

BOOST_AUTO_TEST_CASE(the_neighbours_are_the_same_whichever_workers_stall_restart_or_err) {
  PlayedCrew nobody({}, 0);
  const math::Candidates expected = search_with(nobody);
  for (std::uint64_t seed = 0; seed < 4; ++seed)
    for (const std::string other : {"sound too", "silent", "restarting", "wrong"}) {
      PlayedCrew crew({{"sound", other}, seed % 2 == 0}, seed);
      BOOST_TEST((search_with(crew) == expected), other);
      BOOST_TEST(crew.tiles_answered > 0);
    }
}

BOOST_AUTO_TEST_CASE(the_server_waits_only_for_workers_that_share_its_cores) {
  for (const bool on_our_cores : {false, true}) {
    PlayedCrew crew({{"sound"}, on_our_cores}, 1);
    search_with(crew);
    BOOST_TEST((crew.longest_wait > Seconds(0.01)) == on_our_cores);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::actors
