#include "actors/server/round_collector.hpp"
#include "math/columns.hpp"
#include "math/parallel.hpp"
#include "pipeline/allocation.hpp"
#include "pipeline/tile_board.hpp"
#include "tests/math/core/graphs.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::actors {
BOOST_AUTO_TEST_SUITE(rounds)

using pipeline::Allocation;
using pipeline::TileBoard;

using Names = std::vector<std::string>;
const Names five{"a", "b", "c", "d", "e"};

config::Cluster five_sites(const std::string& tables = "") {
  std::string text;
  for (const auto& name : five) text += fmt::format("[[client]]\nname = '{}'\ndata = 'x'\n", name);
  return config::parse_cluster(text + tables, "c.toml");
}

std::shared_ptr<messages::Encoding> encoding_for(const Allocation& allocation, math::Random& random) {
  const auto graph = math::random_graph(200, false, random);
  auto encoding =
      std::make_shared<messages::Encoding>(messages::Encoding{7, graph, "", five, allocation.layout(200, five)});
  for (int holder = 0; holder < 5; ++holder) encoding->shares.push_back(graph->encode(encoding->layout.bands(holder)));
  encoding->verifier.emplace(*graph, encoding->layout, random);
  return encoding;
}

Matrix product_of(const messages::Encoding& encoding, int holder, const Matrix& x) {
  const math::ShareMaker& maker = encoding.shares[holder];
  math::Share share(encoding.layout.share_rows(holder), std::ssize(maker.touched));
  for (const auto& piece : maker.pieces) share.add(piece());
  return *share.multiply(math::gather_rows(x, maker.touched), false);
}

BOOST_AUTO_TEST_CASE(a_round_ends_at_the_kth_good_reply_whatever_is_lost_repeated_stale_or_wrong) {
  const auto cluster = five_sites();
  test::check_property(
      [&](std::uint64_t seed) {
        math::Random random(seed);
        const auto encoding = encoding_for(Allocation(cluster), random);
        const Matrix x = math::gaussian(200, 2, random);
        const int lost = int(random() % 5);
        std::vector<std::pair<int, messages::Product>> replies;
        for (int holder = 0; holder < 5; ++holder) {
          const Matrix right = product_of(*encoding, holder, x);
          if (holder != lost) replies.insert(replies.end(), 2, {holder, {7, 3, 0, right}});
          replies.push_back({holder, {7, 2, 0, right}});
          replies.push_back({holder, {6, 3, 0, right}});
          replies.push_back({holder, {7, 3, 0, -right}});
        }
        std::shuffle(replies.begin(), replies.end(), random);

        RoundCollector collector(encoding, 3, x);
        int counted = 0;
        for (const auto& [holder, reply] : replies) {
          const auto verdict = collector.add(holder, reply);
          counted += verdict >= RoundCollector::Verdict::counted;
          if (verdict == RoundCollector::Verdict::decisive) break;
          RC_ASSERT(counted < 4);
        }
        RC_ASSERT(counted == 4 && !collector.has(lost));
        RC_ASSERT(collector.decode().isApprox(encoding->source->apply(x), 1e-4F));
      },
      30);
}

BOOST_AUTO_TEST_CASE(an_encoding_stands_until_too_few_are_left_or_a_client_is_idle) {
  const auto cluster = five_sites();
  math::Random random(1);
  Allocation allocation(cluster);
  const auto encoding = encoding_for(allocation, random);
  BOOST_TEST(!allocation.objection(*encoding, {"a", "b", "d", "e"}));
  BOOST_TEST(allocation.objection(*encoding, {"a", "b", "e"}).has_value());
  BOOST_TEST(allocation.objection(*encoding, {"a", "b", "c", "d", "w"}).has_value());
  allocation.set_k(3);
  BOOST_TEST(allocation.objection(*encoding, five).has_value());
}

BOOST_AUTO_TEST_CASE(only_those_who_may_see_an_operator_hold_it) {
  math::Random random(1);
  const auto sparse = math::random_graph(20, false, random);
  const auto dense = math::random_graph(20, true, random);
  const auto eligible = [&](const std::string& sees, const math::Encodable& source, const Names& present) {
    const auto cluster = five_sites("[[client]]\nname = 'w'\n[privacy]\nsites_see = '" + sees + "'");
    return Allocation(cluster).eligible(present, source);
  };
  BOOST_TEST(eligible("graph", *sparse, {"a", "w", "server"}) == (Names{"a", "w"}));
  BOOST_TEST(eligible("graph", *dense, {"a", "w", "server"}) == Names{"w"});
  BOOST_TEST(eligible("graph", *dense, {"a", "server"}) == Names{"server"});
  BOOST_TEST(eligible("nothing", *sparse, {"a", "w", "server"}) == Names{"w"});
  BOOST_TEST(eligible("geometry", *dense, {"a", "w", "server"}) == (Names{"a", "w"}));
}

BOOST_AUTO_TEST_CASE(auto_keeps_more_spares_when_clients_straggle_often_and_a_stated_k_stays) {
  for (const auto& [table, k] : {std::pair{"", 2}, {"[coding]\nk = 4", 4}}) {
    const auto cluster = five_sites(table);
    math::Random random(1);
    Allocation allocation(cluster);
    messages::Timings timings{encoding_for(allocation, random), 1, 64};
    for (int i = 0; i < 320; ++i) timings.replies.push_back({i % 5, i % 6 == 0 ? 1 : 0.005, 1e-5});
    allocation.learn(timings);
    BOOST_TEST(allocation.layout(200, five).needed == k);
  }
}

BOOST_AUTO_TEST_CASE(a_slow_client_gets_a_smaller_share_and_each_further_change_takes_more_rounds) {
  const auto cluster = five_sites("[coding]\nk = 4");
  math::Random random(1);
  Allocation allocation(cluster);
  const auto encoding = encoding_for(allocation, random);
  const auto share_after = [&](Index rounds, double slowdown) {
    messages::Timings timings{encoding, 1, rounds};
    // The first and the last share hold one block, and the others two.
    const std::array seconds{0.01, 0.02, 0.02 * slowdown, 0.02, 0.01};
    for (int i = 0; i < 50; ++i) timings.replies.push_back({i % 5, 0.1, seconds[i % 5]});
    allocation.learn(timings);
    const math::Layout layout = allocation.layout(200, five);
    return std::lround(10.0 * double(layout.share_rows(2)) / double(layout.share_rows(1)));
  };
  BOOST_TEST(share_after(16, 2) == 5);
  BOOST_TEST(share_after(32, 1) == 5);
  BOOST_TEST(share_after(64, 1) == 10);
}

BOOST_AUTO_TEST_CASE(spares_grow_with_the_clients_unless_they_crowd_the_servers_host) {
  const auto spares_among = [](Index clients, const std::string& line) {
    std::string text;
    for (Index i = 0; i < clients; ++i) text += fmt::format("[[client]]\nname = 'c{}'\ndata = 'x'\n{}\n", i, line);
    const auto cluster = config::parse_cluster(text, "c.toml");
    return clients - Allocation(cluster).needed(clients);
  };
  for (const auto& [clients, spares] : {std::pair{2, 0}, {3, 1}, {15, 1}, {16, 2}, {64, 3}})
    BOOST_TEST(spares_among(clients, "host = 'far'") == spares, clients);
  BOOST_TEST(spares_among(64, "") == spares_among(std::min(64, 4 * math::usable_cores()), "host = 'far'"));
}

BOOST_AUTO_TEST_CASE(a_search_ends_although_a_worker_never_answers) {
  TileBoard board(4);
  const auto stuck = board.take("stuck").value();
  std::vector<std::size_t> done;
  while (!board.done()) BOOST_TEST(board.finish(done.emplace_back(board.take("quick").value())));
  BOOST_TEST(done.size() == 4U);
  BOOST_TEST(done.back() == stuck);
  BOOST_TEST(!board.finish(stuck));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::actors
