#include <fmt/ranges.h>

#include "io/files.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/study.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(blend)

const std::array<std::string, 2> both_releases{"", single_rows};
const std::string six_columns = "a,b,c,d,e,f";

std::string cells_of(const Matrix& row) {
  return fmt::format("{:.4f}", fmt::join(std::span(row.data(), row.size()), ","));
}

bool chance(math::Random& random, double share) { return std::bernoulli_distribution(share)(random); }

/// Six readings, of which the first three are higher by `shift` in the sick. The first `given` rows have a label.
std::vector<Study::Row> patients(int count, double sick_share, float shift, int given, std::uint64_t seed) {
  math::Random random(seed);
  std::vector<Study::Row> rows;
  for (int row = 0; row < count; ++row) {
    const bool sick = chance(random, sick_share);
    Matrix cells = math::gaussian(1, 6, random);
    cells.leftCols(3).array() += sick ? shift : 0;
    rows.push_back({cells_of(cells), sick ? "sick" : "well", row < given});
  }
  return rows;
}

BOOST_AUTO_TEST_CASE(a_rare_class_that_is_hard_to_tell_costs_nothing_against_naming_the_common_one) {
  for (const std::uint64_t seed : {1, 2, 3})
    for (const std::string& settings : both_releases) {
      Study study(six_columns, patients(2000, 0.08, 0.5F, 100, seed));
      study.run(settings);
      BOOST_TEST(study.accuracy() > study.mean([&](auto row) { return study.rows[row].truth == "well"; }) - 0.01);
    }
}

BOOST_AUTO_TEST_CASE(probabilities_hold_when_a_rare_class_was_labelled_as_often_as_the_common_one) {
  Study study(six_columns, patients(4000, 0.06, 1.5F, 0, 1));
  std::map<std::string, int> given;
  for (Study::Row& row : study.rows) row.given = given[row.truth]++ < 30;
  for (const std::string& settings : both_releases) {
    study.run(settings);
    const std::vector<double> sick = numbers(study.results("probabilities.csv").at("sick"));
    const double called = study.mean([&](auto row) { return sick[row] > 0.5; });
    const double confidence = study.mean([&](auto row) { return sick[row] > 0.5 ? sick[row] : 0; }) / called;
    const double right =
        study.mean([&](auto row) { return sick[row] > 0.5 && study.rows[row].truth == "sick"; }) / called;
    BOOST_TEST(std::abs(confidence - right) < 0.15, confidence << " for " << right);
    BOOST_TEST(right > 0.6);
    BOOST_TEST(std::abs(study.estimate() - study.accuracy()) < 0.05);
  }
}

BOOST_AUTO_TEST_CASE(probabilities_sum_to_one_and_a_threshold_gives_the_recall_that_was_asked_for) {
  Study study(six_columns, patients(4000, 0.2, 1, 400, 1));
  study.run();
  const Columns table = study.results("probabilities.csv");
  const std::vector<double> sick = numbers(table.at("sick"));
  const std::vector<double> well = numbers(table.at("well"));
  const std::vector<double> confidence = numbers(study.results().at("confidence"));
  BOOST_TEST(study.mean([&](auto row) { return std::abs(sick[row] + well[row] - 1); }) < 1e-4);
  BOOST_TEST(study.mean([&](auto row) { return std::max(sick[row], well[row]) == confidence[row]; }) == 1);

  const auto ask = [&](const char* name, const char* goal, const char* share) {
    return run_labelmesh({"threshold", "out/s0", "out/s1", "out/s2", "out/s3", "--class", name, goal, share, "--json"},
                         study.folder.path());
  };
  for (const char* goal : {"--recall", "--precision"}) {
    const io::Json point = io::Json::parse(ask("sick", goal, "0.85").output);
    const auto flagged = [&](auto row) { return sick[row] >= point["threshold"].get<double>(); };
    const auto is_sick = [&](auto row) { return study.rows[row].truth == "sick"; };
    const double found = study.mean([&](auto row) { return flagged(row) && is_sick(row); });
    BOOST_TEST(std::abs(point[goal + 2].get<double>() - 0.85) < 0.005);
    BOOST_TEST(std::abs(point["recall"].get<double>() - found / study.mean(is_sick)) < 0.07);
    BOOST_TEST(std::abs(point["precision"].get<double>() - found / study.mean(flagged)) < 0.07);
  }
  BOOST_TEST(contains(ask("ill", "--recall", "0.9").errors, "has no class \"ill\""));
  BOOST_TEST(ask("sick", "--recall", "90").status == 2);
}

BOOST_AUTO_TEST_CASE(the_estimate_for_coin_flips_is_a_half_although_patients_repeat) {
  for (const bool named : {true, false})
    for (const std::string& settings : both_releases) {
      math::Random random(1);
      std::vector<Study::Row> rows;
      for (int patient = 0; patient < 240; ++patient) {
        const Matrix usual = math::gaussian(1, 6, random);
        const char* side = chance(random, 0.5) ? "heads" : "tails";
        for (int visit = 0; visit < 4; ++visit)
          rows.push_back(
              {(named ? fmt::format("p{},", patient) : "") + cells_of(usual + 0.03F * math::gaussian(1, 6, random)),
               side, patient < 120, patient});
      }
      Study study(named ? "patient_id," + six_columns : six_columns, rows);
      study.run(settings);
      BOOST_TEST(std::abs(study.estimate() - 0.5) < 0.12, study.estimate() << settings << named);
      BOOST_TEST(study.summary()["estimate"]["low"] < 0.5);
    }
}

BOOST_AUTO_TEST_CASE(the_estimate_counts_every_noisy_label_of_repeated_rows) {
  math::Random random(1);
  std::vector<Study::Row> rows;
  for (int row = 0; row < 6000; ++row) {
    const auto kind = int(random() % 64);
    rows.push_back({fmt::format("{},{},{}", kind % 4, kind / 4 % 4, kind / 16),
                    (kind % 4 + kind / 16 > 3) != chance(random, 0.16) ? "yes" : "no", row < 1200});
  }
  for (const std::string& settings : both_releases) {
    Study study("a,b,c", rows);
    study.run(settings);
    BOOST_TEST(study.accuracy() > 0.82);
    BOOST_TEST(std::abs(study.estimate() - study.accuracy()) < 0.025);
    BOOST_TEST(study.summary()["estimate"]["held_out"] == 1200);
  }
}

BOOST_AUTO_TEST_CASE(rows_that_were_listed_for_review_teach_but_do_not_count_in_the_estimate) {
  for (const std::string& settings : both_releases) {
    Study study(six_columns, patients(3000, 0.5, 1.1F, 120, 2));
    int spot_checks = 0;
    for (int round = 0; round < 5; ++round) {
      study.run(settings);
      for (int site = 0; site < 4; ++site) {
        Columns review = parse_columns(study.folder.read(fmt::format("out/s{}/review.csv", site)));
        for (int line = 0; line < 10; ++line) {
          study.rows[study.rows_of(site).at(std::stoi(review["id"].at(line)) - 1)].given = true;
          spot_checks += review["reason"][line] == "spot check";
        }
      }
    }
    study.run(settings);
    BOOST_TEST(spot_checks == 40);
    BOOST_TEST(study.summary()["estimate"]["held_out"] == 120 + spot_checks);
    BOOST_TEST(std::abs(study.estimate() - study.accuracy()) < 0.06);
  }
}

BOOST_AUTO_TEST_CASE(idle_columns_and_categories_do_not_drown_good_ones) {
  math::Random random(1);
  std::vector<Study::Row> rows = patients(900, 0.5, 2.4F, 40, 1);
  for (Study::Row& row : rows) row.cells += std::array{",north", ",east", ",south", ",west"}.at(random() % 4);
  for (const std::string& settings : both_releases) {
    Study study(six_columns + ",ward", rows, 3);
    study.run(settings);
    BOOST_TEST(study.accuracy() > 0.96);
  }
  // The graph itself gains, as the labels weight the columns before it is built.
  rows = patients(2000, 0.5, 2, 100, 2);
  std::string header = six_columns;
  for (int column = 0; column < 100; ++column) header += fmt::format(",noise{}", column);
  for (Study::Row& row : rows) row.cells += ',' + cells_of(2 * math::gaussian(1, 100, random));
  Study study(header, rows);
  study.run(single_rows + "[propagation]\nlearners = 'graph'");
  const double unweighted = study.estimate();
  BOOST_TEST(study.summary()["learners"].size() == 1U);
  study.run(single_rows);
  BOOST_TEST(study.summary()["learners"][0]["accuracy"] > std::max(0.9, unweighted + 0.05));
}

BOOST_AUTO_TEST_CASE(regression_finds_a_curve_among_idle_columns_and_its_intervals_hold) {
  math::Random random(1);
  std::vector<Study::Row> rows;
  for (int row = 0; row < 2000; ++row) {
    const Matrix cells = math::gaussian(1, 7, random);
    const double value = 1e6 + 100 * (cells(0) + 2 * std::sin(cells(1)) + 0.4 * cells(6));
    rows.push_back({cells_of(cells.leftCols(6)), fmt::format("{:.2f}", value), row < 300});
  }
  for (const std::string& settings : both_releases) {
    Study study(six_columns, rows);
    study.run(settings + "[job]\ntask = 'regression'");
    Columns results = study.results();
    const auto truth = [&](std::size_t row) { return std::stod(rows[row].truth); };
    const double error =
        std::sqrt(study.mean([&](auto row) { return std::pow(std::stod(results["label"][row]) - truth(row), 2); }));
    const double inside = study.mean([&](auto row) {
      return std::stod(results["low"][row]) <= truth(row) && truth(row) <= std::stod(results["high"][row]);
    });
    // The values spread by 170, and the noise alone by 40.
    BOOST_TEST(error < 65);
    BOOST_TEST((inside > 0.9 && inside < 0.995), inside);
    const io::Json estimate = study.summary()["estimate"];
    BOOST_TEST((estimate["low"] < error && error < estimate["high"]), estimate.dump());
  }
}

BOOST_AUTO_TEST_CASE(the_model_of_a_run_predicts_as_well_as_the_run_and_knows_nothing_of_an_empty_row) {
  const std::vector<Study::Row> fresh = patients(2000, 0.7, 0.9F, 0, 9);
  std::string table = "id," + six_columns + "\nempty,,,,,,\n";
  for (const Study::Row& row : fresh) table += fmt::format("n,{}\n", row.cells);
  for (const std::string& settings : both_releases) {
    Study study(six_columns, patients(1200, 0.7, 0.9F, 200, 1));
    study.run(settings);
    const auto model = study.folder / "out/s1/model.json";
    using std::filesystem::perms;
    BOOST_TEST((status(model).permissions() == (perms::owner_read | perms::owner_write)));
    Columns found = parse_columns(run_labelmesh({"predict", model, study.folder.write("new.csv", table)}).output);
    const std::vector<double> confidence = numbers(found["confidence"]);
    double right = 0;
    double sure = 0;
    for (std::size_t row = 0; row < fresh.size(); ++row) {
      right += found["label"].at(row + 1) == fresh[row].truth;
      sure += confidence[row + 1];
    }
    BOOST_TEST(std::abs(right / 2000 - study.accuracy()) < 0.035);
    BOOST_TEST(std::abs(sure - right) / 2000 < 0.05);
    BOOST_TEST(found["label"][0] == "sick");
    BOOST_TEST(std::abs(confidence[0] - 0.7) < 0.07);
  }
}

BOOST_AUTO_TEST_CASE(a_stored_model_of_version_1_answers_as_it_did_and_a_damaged_one_is_refused) {
  const std::filesystem::path source = LABELMESH_SOURCE_DIR;
  const auto sample = source / "tests/system/run/run-model-v1";
  const auto predict = [&](const std::filesystem::path& model) {
    return run_labelmesh({"predict", model, source / "config/examples/clinics/later/new.csv"});
  };
  Columns now = parse_columns(predict(sample / "run-model.json").output);
  Columns then = parse_columns(io::read_file(sample / "predictions.csv"));
  BOOST_TEST_REQUIRE((!then["label"].empty() && now["label"] == then["label"]));
  for (std::size_t row = 0; row < then["label"].size(); ++row)
    BOOST_TEST(std::abs(std::stod(now["confidence"][row]) - std::stod(then["confidence"][row])) < 0.01);

  const Scratch folder;
  const io::Json whole = io::Json::parse(io::read_file(sample / "run-model.json"));
  for (std::size_t array = 0; array < whole["arrays"].size(); ++array) {
    io::Json cut = whole;
    cut["arrays"][array] = "AAAAAAAAAAA=";
    const Finished finished = predict(folder.write("model.json", cut.dump()));
    // Two zeros are sound as the trees' roots, and wherever two numbers stood.
    const bool sound =
        array == whole["learners"][1]["roots"]["array"] || whole["arrays"][array].get<std::string>().size() == 12;
    BOOST_TEST((finished.status == 2 || (sound && finished.status == 0)), array << finished.errors);
  }
}

BOOST_AUTO_TEST_CASE(a_run_keeps_a_trained_model_and_leaves_its_own_beside_it) {
  Study study(six_columns, patients(400, 0.5, 2, 40, 1), 2);
  study.run();
  const std::string of_run = study.folder.read("out/s0/run-model.json");
  BOOST_TEST_REQUIRE(run_labelmesh({"train", study.folder / "cluster.toml"}).status == 0);
  const std::string trained = study.folder.read("out/s0/model.json");
  BOOST_TEST((study.folder.read("out/s0/run-model.json") == of_run));
  study.run();
  BOOST_TEST((trained != of_run && study.folder.read("out/s0/model.json") == trained));
}

BOOST_AUTO_TEST_CASE(there_is_no_estimate_where_labels_cannot_be_held_out_cleanly) {
  Study study(six_columns, patients(600, 0.5, 2, 60, 1));
  for (const char* settings :
       {"[propagation]\nmethod = 'spreading'", "[propagation]\nmethod = 'poisson'", "[graph]\nkind = 'dense'"}) {
    study.run(settings);
    BOOST_TEST(!study.summary().contains("estimate"), settings);
    BOOST_TEST(study.accuracy() > 0.9, settings);
  }
}

BOOST_AUTO_TEST_CASE(the_report_leads_with_the_answers) {
  Study study(six_columns, patients(600, 0.3, 1.5F, 80, 1));
  study.run();
  const io::Json summary = study.summary();
  const io::Json& counts = summary["estimate"]["confusion"];
  const double found = counts[0][0];
  BOOST_TEST(found + counts[0][1].get<double>() ==
             std::ranges::count(study.rows.begin(), study.rows.begin() + 80, "sick", &Study::Row::truth));
  BOOST_TEST(summary["estimate"]["recall"][0]["value"].get<double>() == found / (found + counts[0][1].get<double>()));
  BOOST_TEST(std::abs(summary["estimate"]["precision"][0]["value"].get<double>() -
                      found / (found + counts[1][0].get<double>())) < 0.03);
  const std::string page = study.folder.read("out/report.html");
  std::size_t place = 0;
  for (const char* part : {"Held-out labels", "recall", "precision", "linear", "trees", "commonest class", "by label"})
    BOOST_TEST((place = page.find(part, place)) != std::string::npos, part);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
