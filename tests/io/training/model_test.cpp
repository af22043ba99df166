#include "io/model/model.hpp"

#include "io/data/label_file.hpp"
#include "io/files.hpp"
#include "io/model/propagated.hpp"
#include "math/random.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::io {
namespace {

const std::filesystem::path sample_model = LABELMESH_SOURCE_DIR "/tests/io/training/model-v1.json";

std::string error_of_edited_sample(const std::string& from, const std::string& to) {
  const test::Scratch scratch;
  std::string text = read_file(sample_model);
  text.replace(text.find(from), from.size(), to);
  return test::input_error([&] { load_model(scratch.write("m.json", text)); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(training_model_file)

BOOST_AUTO_TEST_CASE(a_model_of_version_1_predicts_by_column_names_whatever_their_order) {
  const test::Scratch scratch;
  const auto data = scratch.write("new.csv", "y,extra,id,x\n0,7,a,12\n1,7,b,8\n0,7,c,\n");
  // The chance of "high" is 1 / (1 + exp(−4 tanh(s))), with s = 1.25, −1.25 and, for the missing x, 0.25.
  BOOST_TEST(predictions_as_csv(load_model(sample_model), data) ==
             "id,label,confidence\na,high,0.9675\nb,'=low,0.9675\nc,high,0.7270\n");
}

BOOST_AUTO_TEST_CASE(a_model_of_version_2_divides_by_its_temperature_and_falls_back_on_the_class_shares) {
  const test::Scratch scratch;
  Model model = load_model(sample_model);
  model.predictor.temperature = 2;
  model.predictor.class_shares = Eigen::Vector2f(0.7F, 0.3F);
  save_model(scratch / "m.json", model);
  // The log odds of "high" are 2 tanh(1.25). Without y, which has a fifth of the squared weights, they are
  // p + √0.8 (2 tanh(1.25) − p), with p = log(3/7).
  BOOST_TEST(
      predictions_as_csv(load_model(scratch / "m.json"), scratch.write("new.csv", "id,x,y\na,12,0\nb,12,\nc,,\n")) ==
      "id,label,confidence\na,high,0.8451\nb,high,0.8066\nc,'=low,0.7000\n");
}

BOOST_AUTO_TEST_CASE(a_kept_model_of_version_2_answers_as_it_did) {
  BOOST_TEST(predictions_as_csv(load_model(sample_model.parent_path() / "model-v2.json"),
                                LABELMESH_SOURCE_DIR "/config/examples/clinics/later/new.csv")
                 .starts_with("id,label,confidence\nX-1,healthy,0.8882\nX-2,at risk,0.9979\nX-3,healthy,0.9825\n"));
}

BOOST_AUTO_TEST_CASE(a_blank_among_categories_is_missing_unless_training_often_saw_it) {
  Model model = load_model(sample_model);
  model.schema.columns[1].categories = {"yes"};
  for (const auto& [share_of_yes, known] : {std::pair{0.99F, 0.8F}, {0.5F, 1.0F}}) {
    model.scaling.centre[1] = share_of_yes;
    BOOST_TEST((model.known_fractions(Matrix{{3, 1}, {3, 0}, {NAN, 0}}) - Eigen::Vector3f(1, known, 0)).isZero());
  }
}

BOOST_AUTO_TEST_CASE(a_row_far_from_all_others_gets_a_finite_answer_with_the_confidence_of_a_guess) {
  const test::Scratch scratch;
  BOOST_TEST(predictions_as_csv(load_model(sample_model), scratch.write("new.csv", "x,y\n1e4,0\n-1e36,1e36\n")) ==
             "id,label,confidence\n1,high,0.5000\n2,'=low,0.5000\n");
}

BOOST_AUTO_TEST_CASE(a_missing_column_is_named) {
  const test::Scratch scratch;
  const auto data = scratch.write("new.csv", "x,z\n1,2\n");
  BOOST_TEST(test::contains(test::input_error([&] { predictions_as_csv(load_model(sample_model), data); }), "\"y\""));
}

BOOST_AUTO_TEST_CASE(both_kinds_of_machine_come_back_from_their_file_bit_for_bit) {
  const test::Scratch scratch;
  math::Random random(1);
  const Matrix rows = math::gaussian(9, 2, random);
  const math::Network network{{2, 5, 3, 1}};
  Model model = load_model(sample_model);
  model.classes.clear();
  model.predictor.target = {1e6, 3, 0.5};
  for (const auto& machine : std::vector<decltype(model.predictor.machine)>{
           math::NetworkMachine{network, network.start(1)},
           math::KernelMachine{math::gaussian(2, 2, random), rows, math::gaussian(9, 1, random), 0.7F}}) {
    model.predictor.machine = machine;
    save_model(scratch / "m.json", model);
    const auto before = model.predictor.predict(rows);
    const auto after = load_model(scratch / "m.json").predictor.predict(rows);
    for (Index m = 0; m < 9; ++m) BOOST_TEST(before[m].value == after[m].value);
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_or_later_model_is_refused_with_the_cause) {
  BOOST_TEST(test::contains(error_of_edited_sample("\"version\":1", "\"version\":3"), "version 3"));
  for (const auto& [fields, cause] : {std::pair{R"("temperature":0)", "temperature is not positive"},
                                      {R"("temperature":1,"class_shares":[1])", "shares do not fit"},
                                      {R"("temperature":1,"class_shares":[1,0])", "shares do not fit"}})
    BOOST_TEST(test::contains(error_of_edited_sample("\"version\":1", std::string("\"version\":2,") + fields), cause));
  BOOST_TEST(test::contains(error_of_edited_sample("\"version\":1}", ""), "not a whole model file"));
  BOOST_TEST(test::contains(error_of_edited_sample(",[-0.5]", ""), "layers do not fit"));
  BOOST_TEST(test::contains(error_of_edited_sample("\"=low\",", ""), "does not fit its classes"));
  BOOST_TEST(test::contains(error_of_edited_sample("-0.5", "1e60"), "too large"));
  BOOST_TEST(test::contains(error_of_edited_sample("[0.25]", "\"x\""), "m.json is damaged"));
}

BOOST_AUTO_TEST_CASE(propagated_labels_are_read_back_only_for_the_data_that_they_were_made_from) {
  const test::Scratch scratch;
  const auto site = [&](std::string_view text) {
    return std::make_unique<SiteData>(scratch.write("a.csv", text), "", config::Data{}, config::Task::classification);
  };
  const auto data = site("id,x,label\n=p,1,+a\nq,2,\nr,3,\n");
  write_site_result(scratch / "out", *data, {{"+a"}, {0, 0, -1}, {}, {1, 0.75F, 0}});
  const Propagated found = read_propagated(scratch / "out", *data);
  BOOST_TEST((found.rows == std::vector<RowId>{1} && found.labels[0] == "+a" && found.confidence[0] == 0.75F));

  const auto changed = site("id,x,label\n=p,1,+a\ns,9,\nr,3,\n");
  const auto error = [&] { return test::input_error([&] { read_propagated(scratch / "out", *changed); }); };
  BOOST_TEST(test::contains(error(), "before the site's files changed"));
  remove(scratch / "out" / source_file_name);
  BOOST_TEST(test::contains(error(), "labels.csv:3: the id"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace labelmesh::io
