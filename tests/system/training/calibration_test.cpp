#include <fmt/ranges.h>

#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(calibration)

const std::string row_gradients = "[privacy]\ngradients = 'rows'\n";

/// Four hospitals whose patients have eight readings. Three in five are ill, and the classes overlap.
class Hospitals {
 public:
  static constexpr Index readings = 8;

  struct Patient {
    Matrix cells;
    std::string label;
  };

  Patient patient() {
    const bool ill = made_++ % 5 < 3;
    Matrix cells = math::gaussian(1, readings, random_);
    cells.leftCols(6).array() += ill ? 0.9F : 0;
    return {cells, ill ? "ill" : "well"};
  }

  /// Each site gets so many `rows`, from `make(site, row)`, which gives a patient and an id.
  void write(int rows, const std::function<std::pair<Patient, int>(int site, int row)>& make) const {
    for (int site = 0; site < 4; ++site) {
      std::string table = header();
      for (int row = 0; row < rows; ++row) {
        const auto [each, id] = make(site, row);
        table += line(each, 1000 * site + id);
      }
      folder_.write(fmt::format("s{}.csv", site), table);
    }
  }

  /// One patient in `step` has a label.
  void admit(int rows, int step) {
    write(rows, [&](int, int row) {
      Patient each = patient();
      if (row % step != 0) each.label.clear();
      return std::pair(each, row);
    });
  }

  std::string run(const char* command, std::string settings) const {
    for (int site = 0; site < 4; ++site)
      settings += fmt::format("[[client]]\nname = 's{0}'\ndata = 's{0}.csv'\n", site);
    const Finished finished = run_labelmesh({command, folder_.write("c.toml", settings)});
    BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
    return finished.output;
  }

  io::Json summary() const { return io::Json::parse(folder_.read("out/summary.json")); }

  struct Score {
    double right = 0;
    double confidence = 0;
  };

  /// The means over new patients who lack their first `missing` readings.
  Score predict(Index missing) {
    std::vector<std::string> labels;
    std::string table = header();
    for (int id = 0; id < 3000; ++id) {
      Patient each = patient();
      each.cells.leftCols(missing).setConstant(NAN);
      labels.push_back(std::exchange(each.label, ""));
      table += line(each, id);
    }
    std::istringstream lines(
        run_labelmesh({"predict", folder_ / "out/s1/model.json", folder_.write("new.csv", table)}).output);
    Score score;
    std::string text;
    std::getline(lines, text);
    for (const std::string& label : labels) {
      std::getline(lines, text);
      if (contains(text, "," + label + ",")) score.right += 1 / double(labels.size());
      score.confidence += std::stod(text.substr(text.rfind(',') + 1)) / double(labels.size());
    }
    return score;
  }

 private:
  static std::string header() { return "id,label,a,b,c,d,e,f,g,h\n"; }

  static std::string line(const Patient& each, int id) {
    std::string text = fmt::format("p{},{}", id, each.label);
    for (const float cell : each.cells.row(0)) text += std::isnan(cell) ? "," : fmt::format(",{:.3f}", cell);
    return text + '\n';
  }

  math::Random random_{1};
  int made_ = 0;
  Scratch folder_;
};

BOOST_AUTO_TEST_CASE(confidence_and_the_held_out_figure_match_new_rows_and_empty_cells_lower_it_to_the_class_share) {
  for (const std::string& settings : {std::string(), row_gradients}) BOOST_TEST_CONTEXT(settings) {
      Hospitals hospitals;
      hospitals.admit(150, 1);
      BOOST_TEST(contains(hospitals.run("train", settings), "from 600 held-out labels"));
      const auto whole = hospitals.predict(0);
      BOOST_TEST(std::abs(whole.confidence - whole.right) < 0.05);
      BOOST_TEST(std::abs(hospitals.summary()["estimate"]["accuracy"].get<double>() - whole.right) < 0.05);

      const auto empty = hospitals.predict(Hospitals::readings);
      BOOST_TEST(std::abs(empty.confidence - 0.6) < 0.01);
      BOOST_TEST(std::abs(empty.right - 0.6) < 0.01);
      const auto half = hospitals.predict(Hospitals::readings / 2);
      BOOST_TEST((empty.confidence < half.confidence && half.confidence < whole.confidence));
    }
}

BOOST_AUTO_TEST_CASE(after_a_run_the_confidence_is_calibrated_but_no_label_counts_as_held_out) {
  for (const std::string& settings : {std::string(), row_gradients}) BOOST_TEST_CONTEXT(settings) {
      Hospitals hospitals;
      hospitals.admit(240, 4);
      hospitals.run("run", settings);
      BOOST_TEST(contains(hospitals.run("train", settings), "none, as the propagated labels carry every given one"));
      BOOST_TEST(!hospitals.summary().contains("estimate"));
      const auto whole = hospitals.predict(0);
      BOOST_TEST(std::abs(whole.confidence - whole.right) < 0.07);
    }
}

BOOST_AUTO_TEST_CASE(labels_by_coin_are_half_right_although_each_patient_comes_four_times) {
  for (const std::string& settings : {std::string(), row_gradients}) {
    Hospitals hospitals;
    Hospitals::Patient visit;
    hospitals.write(200, [&](int, int row) {
      if (row % 4 == 0) visit = {hospitals.patient().cells, hospitals.patient().cells(0, 7) > 0 ? "ill" : "well"};
      visit.cells.array() += 0.01F;
      return std::pair(visit, row / 4);
    });
    hospitals.run("train", settings);
    const io::Json estimate = hospitals.summary()["estimate"];
    BOOST_TEST(estimate["held_out"] == 200, settings);
    BOOST_TEST(std::abs(estimate["accuracy"].get<double>() - 0.5) < 0.11, settings);
    BOOST_TEST(hospitals.predict(0).confidence < 0.61, settings);
  }
}

BOOST_AUTO_TEST_CASE(a_site_with_under_five_labels_is_not_scored_and_too_few_in_all_give_no_figure) {
  Hospitals hospitals;
  for (const int most : {30, 15}) {
    const std::array labels{most, 4, 1, 0};
    hospitals.write(60, [&](int site, int row) {
      Hospitals::Patient each = hospitals.patient();
      if (row >= labels.at(site)) each.label.clear();
      return std::pair(each, row);
    });
    const std::string output = hospitals.run("train", row_gradients);
    BOOST_TEST(contains(output, most == 30 ? "from 30 held-out labels" : "too few labels"), output);
  }
}

BOOST_AUTO_TEST_CASE(the_held_out_error_of_a_regression_is_its_noise) {
  Hospitals hospitals;
  hospitals.write(100, [&](int, int row) {
    Hospitals::Patient each = hospitals.patient();
    each.label = fmt::format("{}", 500 + 30 * each.cells(0, 0) + 10 * hospitals.patient().cells(0, 7));
    return std::pair(each, row);
  });
  for (const std::string& settings : {std::string(), row_gradients}) {
    hospitals.run("train", settings + "[job]\ntask = 'regression'\n[train]\nhidden = []\n");
    const double error = hospitals.summary()["estimate"]["rms_error"];
    BOOST_TEST((9 < error && error < (settings.empty() ? 16 : 11.5)), error);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
