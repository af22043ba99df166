#include "pipeline/training/trainee.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::pipeline {
namespace {

/// Sites a, b and c in a row, whose messages arrive in any order.
struct RowOfTrainees {
  explicit RowOfTrainees(const std::string& third_table = "y,x,label\n3,900,Dog\n1,1000,cat\n") {
    scratch.write("a.csv", "x,y,label\n0,1,dog\n100,5,dog\n");
    scratch.write("b.csv", "x,y,label\n400,2,\n600,0,bird\n");
    scratch.write("c.csv", third_table);
    std::string text = "[privacy]\nmin_group = 1\n[train]\nhidden = []\ntopology = [['a', 'b'], ['b', 'c']]\n";
    for (const char* name : {"a", "b", "c"}) text += fmt::format("[[client]]\nname = '{0}'\ndata = '{0}.csv'\n", name);
    cluster = config::load_cluster(scratch.write("cluster.toml", text));
    for (int peer = 0; peer < 3; ++peer)
      kits.at(peer) = {.credential = {.key = std::to_string(peer)}, .site_key = key.text()};
  }

  void run() {
    std::vector<std::unique_ptr<Trainee>> trainees(3);
    for (int peer = 0; peer < 3; ++peer)
      trainees[peer] = std::make_unique<Trainee>(cluster, cluster.clients[peer].name, kits.at(peer));
    for (const int end : {0, 2}) {
      trainees[end]->connect(1);
      trainees[1]->connect(end);
    }
    std::vector<std::tuple<int, int, Trainee::Message>> in_flight;
    math::Random random(1);
    for (int tick = 0; tick < 100'000 && outcomes.size() < 3; ++tick) {
      for (int peer = 0; peer < 3; ++peer) {
        trainees[peer]->advance(tick * 1e-4);
        auto output = trainees[peer]->take_output();
        for (auto& [to, message] : output.letters) in_flight.emplace_back(peer, to, std::move(message));
        if (output.outcome) outcomes.push_back(*output.outcome);
      }
      if (in_flight.empty()) continue;
      std::swap(in_flight[random() % in_flight.size()], in_flight.back());
      const auto& [from, to, message] = in_flight.back();
      if (const auto* sent = std::get_if<messages::Notes>(&message))
        for (const messages::Note& note : sent->all) notes.add(note);
      trainees[to]->receive(from, message, tick * 1e-4);
      in_flight.pop_back();
    }
    BOOST_REQUIRE(outcomes.size() == 3);
  }

  test::Scratch scratch;
  config::Cluster cluster;
  io::SiteKey key = io::SiteKey::generate();
  std::array<io::Kit, 3> kits;
  Flood notes{3};
  std::vector<messages::TrainingOutcome> outcomes;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(training_agreement)

BOOST_AUTO_TEST_CASE(sites_that_never_meet_agree_on_columns_classes_and_the_pooled_scaling) {
  RowOfTrainees row;
  row.run();
  for (const char* name : {"a", "c"}) {
    const io::Model model = io::load_model(row.scratch / "out" / name / "model.json");
    BOOST_TEST(model.classes == (std::vector<std::string>{"bird", "cat", "dog"}), boost::test_tools::per_element());
    BOOST_TEST(model.schema.columns.at(0).name == "x");
    BOOST_TEST(model.scaling.centre.isApprox(Eigen::Vector2f(500, 2)));
  }
}

BOOST_AUTO_TEST_CASE(even_with_the_site_key_only_the_sum_of_all_totals_can_be_read) {
  RowOfTrainees row;
  row.run();
  io::MaskedSum labels;
  for (int peer = 0; peer < 3; ++peer) {
    const auto part = io::unpack<MaskedTotals>(row.key.open(row.notes.content(Trainee::totals, peer)).value());
    BOOST_TEST(row.key.unmask(part.targets).cwiseAbs().minCoeff() > 1e9);
    labels += part.targets;
  }
  BOOST_TEST(row.key.unmask(labels).isApprox(Eigen::RowVector3d(1, 1, 3)));
}

BOOST_AUTO_TEST_CASE(only_the_sum_of_held_out_results_can_be_read_and_each_training_masks_them_anew) {
  std::string table = "x,y,label\n";
  for (int i = 0; i < 30; ++i) table += fmt::format("{},{},{}\n", 30 * i, i % 7, i < 15 ? "dog" : "cat");
  RowOfTrainees row(table);
  std::vector<MatrixD> of_first_site;
  for (int training = 0; training < 2; ++training) {
    row.notes = Flood(3);
    row.outcomes.clear();
    row.run();
    io::MaskedSum sum;
    for (int peer = 0; peer < 3; ++peer) {
      const auto part = io::unpack<io::MaskedSum>(row.key.open(row.notes.content(Trainee::results, peer)).value());
      BOOST_TEST(row.key.unmask(part).cwiseAbs().minCoeff() > 1e9);
      if (peer == 0) of_first_site.push_back(row.key.unmask(part));
      sum += part;
    }
    BOOST_TEST(math::ValidationTotals(row.key.unmask(sum)).rows() == 33);
    BOOST_TEST(row.outcomes[0].validation.figure.labels == 33);
  }
  BOOST_TEST((of_first_site[0] - of_first_site[1]).cwiseAbs().minCoeff() > 1e9);
}

BOOST_AUTO_TEST_CASE(when_the_same_files_are_read_as_other_numbers_all_sites_mask_their_totals_anew) {
  // The cells are equal, so that the column is of one kind under both marks, and the sites introduce themselves alike.
  RowOfTrainees row("x,y,label\n\"1,250\",3,dog\n\"1,250\",1,cat\n");
  const std::string settings = row.scratch.read("cluster.toml");
  std::array<std::vector<MatrixD>, 3> seen;
  std::vector<float> centres;
  for (const std::string mark : {".", ","}) {
    row.cluster = config::load_cluster(
        row.scratch.write("cluster.toml", fmt::format("{}[data]\ndecimal_mark = '{}'", settings, mark)));
    row.notes = Flood(3);
    row.outcomes.clear();
    row.run();
    centres.push_back(io::load_model(row.scratch / "out/a/model.json").scaling.centre[0]);
    for (int peer = 0; peer < 3; ++peer)
      seen.at(peer).push_back(row.key.unmask(
          io::unpack<MaskedTotals>(row.key.open(row.notes.content(Trainee::totals, peer)).value()).columns));
  }
  BOOST_TEST(centres[0] > 2 * centres[1]);
  for (const auto& totals : seen) BOOST_TEST((totals[0] - totals[1]).cwiseAbs().minCoeff() > 1e9);
}

BOOST_AUTO_TEST_CASE(a_site_with_another_key_or_other_columns_is_refused) {
  RowOfTrainees other_key;
  other_key.kits[2].site_key = io::SiteKey::generate().text();
  other_key.run();
  BOOST_TEST(test::contains(other_key.outcomes[0].reason, "different site keys"));

  RowOfTrainees other_columns("p,q,label\n3,9,dog\n1,7,cat\n");
  other_columns.run();
  BOOST_TEST(other_columns.outcomes[0].exit_status == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::pipeline
