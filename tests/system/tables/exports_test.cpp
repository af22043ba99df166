#include <fmt/ranges.h>

#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/study.hpp"
#include "tests/support/test_cluster.hpp"

namespace labelmesh::test {
BOOST_AUTO_TEST_SUITE(exports)

/// Three clinics of 300 patients, of which the first two have labelled 16. The readings tell the class of 96 in 100.
class Clinics {
 public:
  struct Patient {
    int site;
    int row;
    bool ill;
    std::map<std::string, std::string> cells;

    void convert(const std::string& name, double factor, double offset = 0) {
      cells[name] = fmt::format("{:.3f}", factor * std::stod(cells[name]) + offset);
    }
    void rename(const std::string& from, const std::string& to) {
      cells[to] = cells[from];
      cells.erase(from);
    }
  };
  using Spoil = std::function<void(Patient&)>;

  explicit Clinics(const Spoil& spoil) {
    for (int site = 0; site < 3; ++site) folder.write(fmt::format("s{}.csv", site), table(site, spoil));
  }

  static std::string table(int site, const Spoil& spoil) {
    math::Random random(site);
    std::string text;
    for (int row = 0; row < 300; ++row) {
      const Matrix noise = math::gaussian(1, 6, random);
      const bool ill = row % 2 == 1;
      const auto reading = [&](int which, double usual, double shift, double deviation) {
        return fmt::format("{:.1f}", usual + ill * shift + deviation * noise(which));
      };
      Patient patient{site,
                      row,
                      ill,
                      {{"age", reading(0, 52, 4, 11)},
                       {"weight", reading(1, 72, 14, 10)},
                       {"glucose", reading(2, 95, 45, 13)},
                       {"systolic", reading(3, 120, 18, 12)},
                       {"temperature", reading(4, 37, 0, 0.4)},
                       {"sex", noise(5) > 0.3 ? "1" : "0"},
                       {"label", site < 2 && row < 16 ? (ill ? "ill" : "well") : ""}}};
      spoil(patient);
      std::array<std::vector<std::string>, 2> lines;
      for (const auto& [name, cell] : patient.cells) {
        lines[0].push_back(name);
        lines[1].push_back(cell);
      }
      if (row == 0) text += fmt::format("{}\n", fmt::join(lines[0], ","));
      text += fmt::format("{}\n", fmt::join(lines[1], ","));
    }
    return text;
  }

  /// `second` are further lines for the site s1.
  Finished call(const std::string& command, const std::string& second = "", const std::string& tables = "") const {
    std::string text = tables + '\n';
    for (int site = 0; site < 3; ++site)
      text += fmt::format("[[client]]\nname = 's{0}'\ndata = 's{0}.csv'\n{1}\n", site, site == 1 ? second : "");
    return run_labelmesh({command, folder.write("cluster.toml", text)});
  }

  /// At the site that does worst.
  double accuracy(const std::string& second = "", const std::string& tables = "") const {
    const Finished finished = call("run", second, tables);
    BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
    double worst = 1;
    for (int site = 0; site < 3; ++site)
      worst = std::min(worst, share_right(folder.read(fmt::format("out/s{}/labels.csv", site))));
    return worst;
  }

  static double share_right(const std::string& results) {
    const std::vector<std::string> labels = parse_columns(results).at("label");
    double right = 0;
    for (std::size_t row = 0; row < labels.size(); ++row)
      right += (labels[row] == "ill") == (row % 2 == 1) && !labels[row].empty();
    return right / double(labels.size());
  }

  /// Requires that `init`, `check` and `run` all refuse, each with these words.
  void expect_refusal(const std::vector<std::string>& words) const {
    for (const Finished& finished :
         {run_labelmesh({"init", "s0.csv", "s1.csv", "s2.csv"}, folder.path()), call("check"), call("run")}) {
      BOOST_TEST(finished.status == 2);
      for (const std::string& word : words) BOOST_TEST(contains(finished.output + finished.errors, word));
    }
    BOOST_TEST(!exists(folder / "out/s0/labels.csv"));
  }

  Scratch folder;
};

using Patient = Clinics::Patient;

Clinics::Spoil at_second(const Clinics::Spoil& spoil) {
  return [spoil](Patient& patient) {
    if (patient.site == 1) spoil(patient);
  };
}

constexpr double as_clean = 0.93;

BOOST_AUTO_TEST_CASE(codes_times_outliers_offsets_and_remarks_change_nothing) {
  const std::map<std::string, Clinics::Spoil> cases{
      {"codes",
       [](Patient& p) {
         if (p.row % 7 == 0) p.cells["systolic"] = p.cells["age"] = p.site == 0 ? "9999" : "-200";
       }},
      {"an outlier", at_second([](Patient& p) {
         if (p.row == 99) p.cells["glucose"] = p.cells["age"] = "1e20";
       })},
      {"offsets",
       [](Patient& p) {
         for (const auto* name : {"age", "weight", "glucose", "systolic"}) p.convert(name, 0.1, 1e9);
       }},
      {"Unix time",
       [](Patient& p) {
         for (const auto* name : {"age", "weight", "glucose", "systolic"}) p.convert(name, 0.01);
         p.cells["t"] = std::to_string(1'700'000'000'000 + 977 * p.row * (p.site + 1));
       }},
      {"dates", [](Patient& p) { p.cells["seen"] = fmt::format("{:02}.0{}.2024", 1 + p.row / 30, 1 + p.site % 2); }},
      {"zeros", at_second([](Patient& p) { p.cells["systolic"] = "0"; })},
      {"withheld", at_second([](Patient& p) {
         p.cells.erase("weight");
         p.cells["Remarks"] = fmt::format("seen by no. {}", p.row);
       })},
  };
  for (const auto& [name, spoil] : cases)
    for (const std::string& settings : {std::string(), single_rows})
      BOOST_TEST(Clinics(spoil).accuracy("", settings) > as_clean, name << settings);
}

BOOST_AUTO_TEST_CASE(another_unit_is_refused_with_the_line_that_settles_it) {
  const Clinics clinics(at_second([](Patient& p) { p.convert("glucose", 1 / 18.0); }));
  clinics.expect_refusal(
      {R"(column "glucose" seems to be in another unit at site "s1")", R"(units = { "glucose" = 1)"});
  BOOST_TEST(contains(clinics.folder.read("out/summary.json"), "another unit"));
  BOOST_TEST(clinics.call("check", "accept = ['glucose']").status == 0);
  // The groups that the refused run has stored stay, in the new unit.
  const auto members = [&](const std::string& lines) {
    clinics.call("check", lines);
    BOOST_TEST(run_labelmesh({"release", "cluster.toml", "s1", "--output", "shown"}, clinics.folder.path()).status ==
               0);
    return clinics.folder.read("shown/members.csv");
  };
  const std::string before = members("");
  BOOST_TEST(clinics.accuracy("units = { glucose = 18 }") > as_clean);
  BOOST_TEST((members("units = { glucose = 18 }") == before));
  BOOST_TEST(contains(clinics.folder.read("out/s0/columns.csv"), "glucose,s1,1"));

  Clinics(at_second([](Patient& p) { p.convert("weight", 2.2046); })).expect_refusal({R"("weight")", R"(site "s1")"});
  const Clinics fahrenheit(at_second([](Patient& p) { p.convert("temperature", 1.8, 32); }));
  fahrenheit.expect_refusal({R"(units = { "temperature" = [0.)"});
  BOOST_TEST(fahrenheit.accuracy("units = { temperature = [0.5556, -17.78] }") > as_clean);
}

BOOST_AUTO_TEST_CASE(another_coding_or_name_is_refused_and_a_mapping_mends_it) {
  const Clinics twos(at_second([](Patient& p) { p.cells["sex"] = p.cells["sex"] == "1" ? "1" : "2"; }));
  twos.expect_refusal(
      {R"(column "sex" seems to be in another coding at site "s1")", R"(values = { "sex" = { "1" = 1, "2" = 0 } })"});
  BOOST_TEST(twos.accuracy("values = { sex = { 1 = 1, 2 = 0 } }") > as_clean);
  const Clinics letters(at_second([](Patient& p) { p.cells["sex"] = p.cells["sex"] == "1" ? "M" : "F"; }));
  letters.expect_refusal({R"(values = { "sex" = { "f" = ..., "m" = ... } })"});
  BOOST_TEST(letters.accuracy("values = { sex = { M = 1, F = 0 } }") > as_clean);
  const Clinics renamed(at_second([](Patient& p) { p.rename("glucose", "GLUC"); }));
  renamed.expect_refusal({"rename = {", R"("GLUC")"});
  BOOST_TEST(renamed.accuracy("rename = { GLUC = 'glucose' }") > as_clean);
}

BOOST_AUTO_TEST_CASE(label_markers_and_class_names_that_do_not_meet_are_refused) {
  const auto relabel = [](std::map<std::string, std::string> names) {
    return [names = std::move(names)](Patient& p) {
      if (names.contains(p.cells["label"])) p.cells["label"] = names.at(p.cells["label"]);
    };
  };
  for (const std::string marker : {"-99", "0"}) {
    const Clinics clinics(at_second(relabel({{"", marker}})));
    clinics.expect_refusal({fmt::format(R"(the label "{}" at site "s1")", marker), "unlabelled = ["});
    BOOST_TEST(clinics.accuracy("", fmt::format("[data]\nunlabelled = ['{}']", marker)) > as_clean);
  }
  const Clinics signs(at_second(relabel({{"ill", "+1"}, {"well", "-1"}})));
  signs.expect_refusal({"classes that do not meet", "classes = {"});
  BOOST_TEST(signs.accuracy("classes = { 1 = 'ill', -1 = 'well' }") > as_clean);
  const Clinics sodium(relabel({{"well", "NA"}}));
  sodium.expect_refusal({"the label NA may be a class"});
  BOOST_TEST(sodium.accuracy("", "[data]\nunlabelled = ['']") > as_clean);
}

BOOST_AUTO_TEST_CASE(sites_with_other_patients_or_a_rare_flag_pass) {
  const Clinics children(at_second([](Patient& p) {
    p.convert("age", 0.4, -12);
    p.convert("weight", 0.9, -38);
    p.convert("systolic", 0.8);
  }));
  BOOST_TEST(children.call("check").status == 0);
  const Clinics flags([](Patient& p) {
    p.cells["smoker"] = p.row % (p.site == 0 ? 2 : p.site == 1 ? 97 : 1000) == 1 ? "1" : "0";
  });
  const Finished checked = flags.call("check");
  BOOST_TEST((checked.status == 0 && !contains(checked.output, "counts as missing")), checked.output);
}

BOOST_AUTO_TEST_CASE(equal_rows_are_refused) {
  const Clinics clinics([](Patient& p) {
    for (auto& [name, cell] : p.cells) cell = name == "label" ? cell : "1";
  });
  clinics.expect_refusal({"no column varies"});
  const Finished trained = clinics.call("train");
  BOOST_TEST((trained.status == 2 && contains(trained.errors, "no column varies")), trained.errors);
}

BOOST_AUTO_TEST_CASE(a_row_of_codes_does_not_spoil_training_and_either_model_refuses_another_unit) {
  const Clinics clinics(at_second([](Patient& p) {
    for (auto& [name, cell] : p.cells) cell = p.row == 99 && name != "label" ? "99999" : cell;
  }));
  BOOST_TEST(clinics.accuracy() > as_clean);
  BOOST_TEST_REQUIRE(clinics.call("train").status == 0);
  clinics.folder.write("usual.csv", Clinics::table(7, [](Patient&) {}));
  clinics.folder.write("mmol.csv", Clinics::table(7, [](Patient& p) { p.convert("glucose", 1 / 18.0); }));
  clinics.folder.write("one.csv", "age,weight,glucose,systolic,temperature,sex\n55,90,150,-999,37,1\n");
  for (const auto* model : {"out/s0/model.json", "out/s0/run-model.json"}) {
    const auto predict = [&](std::vector<std::string> arguments) {
      arguments.insert(arguments.begin(), {"predict", model});
      return run_labelmesh(arguments, clinics.folder.path());
    };
    BOOST_TEST(Clinics::share_right(predict({"usual.csv"}).output) > as_clean, model);
    BOOST_TEST(contains(predict({"one.csv"}).output, "1,ill,"));
    const Finished refused = predict({"mmol.csv"});
    BOOST_TEST((refused.status == 2 && refused.output.empty() && contains(refused.errors, R"(column "glucose")")),
               refused.errors);
    BOOST_TEST(predict({"mmol.csv", "--accept", "glucose"}).status == 0);
  }
}

BOOST_AUTO_TEST_CASE(forms_that_are_filled_on_rows_of_their_own_make_one_subject) {
  const Scratch folder;
  for (int site = 0; site < 3; ++site) {
    Columns cells = parse_columns(Clinics::table(site, [](Patient&) {}));
    std::string text = "record_id,age,weight,glucose,systolic,diagnosis\n";
    for (int row = 0; row < 300; ++row)
      text += fmt::format("{0},{1},,,,{5}\n{0},,{2},,{4},\n{0},,,{3},,\n", row + 1, cells["age"][row],
                          cells["weight"][row], cells["glucose"][row], cells["systolic"][row], cells["label"][row]);
    folder.write(fmt::format("s{}.csv", site), text);
  }
  BOOST_TEST_REQUIRE(run_labelmesh({"init", "s0.csv", "s1.csv", "s2.csv"}, folder.path()).status == 0);
  BOOST_TEST_REQUIRE(run_labelmesh({"run", "cluster.toml"}, folder.path()).status == 0);
  Columns results = parse_columns(folder.read("out/s2/labels.csv"));
  double right = 0;
  for (std::size_t row = 0; row < 900; ++row)
    right += results["id"].at(row) == std::to_string(row / 3 + 1) &&
             results["label"][row] == (row / 3 % 2 == 1 ? "ill" : "well");
  BOOST_TEST(right / 900 > as_clean);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
