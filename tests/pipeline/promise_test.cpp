#include <Eigen/Cholesky>
#include <fmt/ranges.h>

#include "io/release/release_files.hpp"
#include "math/completion/anchors.hpp"
#include "pipeline/in_process.hpp"
#include "pipeline/training/trainee.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::pipeline {
namespace {

/// All messages of a job, with seals opened and masks taken off, which leaves their nonces out.
class Transcript {
 public:
  explicit Transcript(const io::SiteKey& key) : key_(key) {}

  template <class Message>
  void add(Message message) {
    uncover(message);
    messages.push_back(io::pack(message));
  }

  std::vector<io::Bytes> messages;
  bool has_held_out_figure = false;

 private:
  void open(io::Bytes& sealed) const { sealed = sealed.empty() ? sealed : key_.open(sealed).value(); }

  void unmask(io::MaskedSum& sum) {
    if (!sum.nonces.empty()) messages.push_back(io::pack(key_.unmask(std::exchange(sum, {}))));
  }

  template <class Message>
  void uncover(Message& message) {
    if constexpr (io::archive::Variant<Message>) std::visit([this](auto& held) { this->uncover(held); }, message);
    if constexpr (requires { message.body; }) uncover(message.body);
    if constexpr (std::is_same_v<Message, messages::SealedState>) open(message.sealed);
    if constexpr (requires { message.state; }) open(message.state.sealed);
  }

  // Totals of results, and the blend that follows from them. Only their sizes must agree.
  static void uncover(messages::Delivered& delivered) { delivered.counts = {}; }
  static void uncover(messages::Assessment& assessment) { blank(assessment.totals); }
  static void uncover(messages::Unmask& request) { blank(request.totals); }
  static void uncover(messages::Unmasked& reply) { reply.totals.setZero(); }
  static void uncover(messages::Assess& request) { request = {}; }
  static void uncover(messages::Deliver& request) { request = {}; }
  static void blank(io::MaskedSum& sum) { sum = {.columns = std::ssize(sum.words)}; }

  void uncover(messages::SealedExamples& examples) { open(examples.sealed); }

  void uncover(messages::Brief& brief) {
    open(brief.state.sealed);
    for (messages::SealedExamples& examples : brief.examples) open(examples.sealed);
  }

  void uncover(messages::Contribution& contribution) {
    open(contribution.sealed);
    unmask(contribution.sum);
  }

  void uncover(messages::Conclude& conclude) {
    open(conclude.state.sealed);
    for (io::Bytes& sealed : conclude.sealed) open(sealed);
    unmask(conclude.total);
  }

  /// Totals of results are all that may differ. The trainees' own tests show that no single site's can be read.
  void uncover(messages::TrainingOutcome& outcome) {
    has_held_out_figure = std::exchange(outcome.validation.figure, {}).labels > 0;
  }

  void uncover(messages::Notes& notes) {
    for (messages::Note& note : notes.all) uncover(note);
  }

  void uncover(messages::Note& note) {
    if (note.topic == Trainee::results) {
      const auto sum = io::unpack<io::MaskedSum>(key_.open(note.content).value());
      note.content = io::pack(sum.words.size());
    }
    if (note.topic != Trainee::totals) return;
    auto totals = io::unpack<MaskedTotals>(key_.open(std::exchange(note.content, {})).value());
    unmask(totals.columns);
    unmask(totals.targets);
  }

  const io::SiteKey& key_;
};

class RecordingExecutor final : public InProcessExecutor {
 public:
  RecordingExecutor(const config::Cluster& cluster, const io::SiteKey& key, Transcript& transcript)
      : InProcessExecutor(cluster, key), transcript_(transcript) {}

  std::uint64_t ask(const std::string& client, messages::Request request, bool essential) override {
    transcript_.add(request);
    if (const auto* delivery = std::get_if<messages::Brief>(&request.body)) {
      means_delivered.push_back(delivery->means.scores.rows());
      examples_delivered += delivery->examples.size();
    }

    return InProcessExecutor::ask(client, std::move(request), essential);
  }

  std::optional<Answered> next_answer(Seconds timeout) override {
    auto answered = InProcessExecutor::next_answer(timeout);
    if (const auto* part = std::get_if<messages::Contribution>(&answered->reply))
      examples_delivered += !part->sealed.empty() && !part->sum.words.empty();
    transcript_.add(answered->reply);
    return answered;
  }

  messages::Round multiply(Index round, const Matrix& x) override {
    messages::Round ended = InProcessExecutor::multiply(round, x);
    transcript_.add(x);
    transcript_.add(ended.product);
    return ended;
  }

  std::vector<Index> means_delivered;
  std::size_t examples_delivered = 0;  ///< sealed sets of labelled groups, for other sites

 private:
  Transcript& transcript_;
};

/// Two sites of 24 clumps of five rows. Each `world` has other rows at the first site, in another order, under other
/// ids and with the labels on other members, but its clumps have the same means.
config::Cluster write_world(const test::Scratch& folder, int world, const std::string& settings,
                            bool every_clump_labelled = false) {
  for (const int site : {0, 1}) {
    math::Random random(site == 0 ? world : 99);
    std::vector<std::string> lines;
    for (int clump = 0; clump < 24; ++clump) {
      const Eigen::RowVector3f centre(float(clump % 4), float(clump / 4 % 3), float(clump >= 12));
      Matrix rows = math::gaussian(5, 3, random);
      rows = (rows.rowwise() - rows.colwise().mean()).rowwise() + 210 * centre;
      rows.array() += float(60 * site);
      const auto labelled = Index(random() % 5);
      for (Index row = 0; row < 5; ++row)
        lines.push_back(fmt::format(
            "n{},{},{},{}\n", random(),
            row == labelled && (every_clump_labelled || clump % 5 == site) ? (clump < 12 ? "low" : "high") : "",
            clump % 4 < 2 ? "red" : "blue", fmt::join(std::span(&rows(row, 0), 3), ",")));
    }
    std::ranges::shuffle(lines, random);
    folder.write(fmt::format("s{}.csv", site), fmt::format("id,label,colour,x,y,z\n{}", fmt::join(lines, "")));
  }
  return config::load_cluster(
      folder.write("cluster.toml",
                   settings + "\n[[client]]\nname = 's0'\ndata = 's0.csv'\n[[client]]\nname = 's1'\ndata = 's1.csv'"));
}

void record_training(const config::Cluster& cluster, const io::SiteKey& key, Transcript& transcript) {
  const io::Kit kit{.credential = {.key = "private"}, .site_key = key.text()};
  std::array<Trainee, 2> peers{Trainee(cluster, "s0", kit), Trainee(cluster, "s1", kit)};
  for (const int peer : {0, 1}) peers.at(peer).connect(1 - peer);
  int finished = 0;
  for (int tick = 0; tick < 100'000 && finished < 2; ++tick) {
    Trainee& peer = peers.at(tick % 2);
    peer.advance(tick * 1e-4);
    const Trainee::Output output = peer.take_output();
    for (const auto& [to, message] : output.letters) {
      transcript.add(message);
      peers.at(to).receive(tick % 2, message, tick * 1e-4);
    }
    transcript.add(output.progress);
    if (!output.outcome) continue;
    BOOST_TEST(output.outcome->status == "converged", output.outcome->reason);
    transcript.add(*output.outcome);
    ++finished;
  }
  BOOST_TEST(finished == 2);
}

/// Whether the messages of `run`, and those of `train` after it, are the same in two worlds.
std::pair<bool, bool> same_messages(const std::string& settings, bool every_clump_labelled = false) {
  const auto key = io::SiteKey::generate();
  std::vector<Transcript> runs(2, Transcript(key));
  std::vector<Transcript> trainings(2, Transcript(key));
  std::vector<std::string> releases;
  for (const int world : {0, 1}) {
    const test::Scratch folder;
    const config::Cluster cluster = write_world(folder, world, settings, every_clump_labelled);
    const io::SiteData data(cluster.clients[0], cluster);
    io::write_release(folder.path(), io::make_release(data, cluster.clients[0], cluster), data, cluster.data);
    releases.push_back(folder.read("groups.csv") + folder.read("columns.csv"));
    if (cluster.privacy.min_group > 1) BOOST_TEST(releases.back() == releases.front());
    RecordingExecutor executor(cluster, key, runs[world]);
    JobContext job(cluster, executor, [](const Event&) {}, {});
    run_job(job);
    record_training(cluster, key, trainings[world]);
    BOOST_TEST(runs[world].messages.size() > 20U);
    BOOST_TEST(trainings[world].messages.size() > 20U);
    BOOST_TEST(trainings[world].has_held_out_figure == every_clump_labelled);
  }
  return {runs[0].messages == runs[1].messages, trainings[0].messages == trainings[1].messages};
}

/// The ways to part the points in two by a direction along which they take only two values. It needs no row.
std::vector<Eigen::ArrayXd> two_valued_directions(const Matrix& points) {
  MatrixD with_ones = MatrixD::Ones(points.rows(), points.cols() + 1);
  with_ones.leftCols(points.cols()) = points.cast<double>();
  Eigen::MatrixXd products = with_ones.transpose().lazyProduct(with_ones);
  products.diagonal().array() += 1e-9;
  const Eigen::LDLT<Eigen::MatrixXd> solver(products);
  const auto fit = [&](const VectorD& wanted) -> VectorD {
    return with_ones * solver.solve(with_ones.transpose() * wanted);
  };
  std::vector<Eigen::ArrayXd> found;
  for (Index start = 0; start < points.rows(); ++start) {
    VectorD along = fit(VectorD::Unit(points.rows(), start));
    Eigen::ArrayXd sides;
    for (int step = 0; step < 12; ++step) {
      sides = (along.array() > (along.minCoeff() + along.maxCoeff()) / 2).cast<double>();
      along = fit(sides.matrix());
    }
    if ((along.array() - sides).abs().maxCoeff() < 0.01 && sides.any() && !sides.all()) found.push_back(sides);
  }
  return found;
}

/// The clinics example, run as far as the server's checkpoints.
struct Clinics {
  explicit Clinics(int min_group) {
    std::string text = fmt::format("[privacy]\nmin_group = {}\n[data]\nlabel_column = 'diagnosis'\n", min_group);
    for (const char* name : {"east", "north", "south", "west"})
      text += fmt::format(
          "[[client]]\nname = '{0}'\ndata = '" LABELMESH_SOURCE_DIR "/config/examples/clinics/{0}.csv'\n", name);
    cluster = config::load_cluster(folder.write("cluster.toml", text));
    InProcessExecutor executor(cluster, key);
    JobContext job(
        cluster, executor, [](const Event&) {}, folder / "checkpoints");
    build_graph(job);
  }

  /// As whoever holds the file reads it, past its header.
  template <class T>
  T checkpoint(const std::string& name) const {
    return io::unpack<T>(io::as_bytes(folder.read("checkpoints/" + name)).subspan(40));
  }

  test::Scratch folder;
  io::SiteKey key = io::SiteKey::generate();
  config::Cluster cluster;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(the_promise)

BOOST_AUTO_TEST_CASE(other_rows_behind_the_same_release_give_the_same_messages) {
  BOOST_TEST((same_messages("") == std::pair(true, true)));
  BOOST_TEST((same_messages("[train]\nlabels = 'given'", true) == std::pair(true, true)));
  BOOST_TEST((same_messages("[graph]\nkind = 'dense'\n[train]\nmodel = 's3vm'") == std::pair(true, true)));
  BOOST_TEST((same_messages("[privacy]\ngradients = 'rows'") == std::pair(true, false)));
  BOOST_TEST((same_messages("[privacy]\nmin_group = 1") == std::pair(false, false)));
}

BOOST_AUTO_TEST_CASE(a_site_is_sent_only_its_own_means_if_sites_see_less_than_geometry) {
  for (const auto& [seen, means] : {std::pair{"geometry", 48}, {"graph", 24}, {"nothing", 24}}) {
    const test::Scratch folder;
    const config::Cluster cluster = write_world(folder, 0, fmt::format("[privacy]\nsites_see = '{}'", seen), true);
    const auto key = io::SiteKey::generate();
    Transcript transcript(key);
    RecordingExecutor executor(cluster, key, transcript);
    JobContext job(cluster, executor, [](const Event&) {}, {});
    run_job(job);
    BOOST_TEST((executor.means_delivered == std::vector<Index>{means, means}), seen);
    BOOST_TEST((executor.examples_delivered > 0) == (means == 48), seen);
  }
}

BOOST_AUTO_TEST_CASE(a_checkpoint_of_rows_gives_away_who_smokes) {
  const Clinics clinics(1);
  std::vector<double> smokes;
  for (const config::Client& site : clinics.cluster.clients) {
    const io::SiteData data(site, clinics.cluster);
    Matrix column(data.rows(), 1);
    data.features({.features = 1, .columns = {{"smoker", {"yes"}}}})->read(0, column);
    smokes.insert(smokes.end(), column.data(), column.data() + column.size());
  }
  BOOST_TEST_REQUIRE(smokes.size() == 500U);
  const auto truth = Eigen::ArrayXd::Map(smokes.data(), 500);
  BOOST_TEST(std::ranges::any_of(
      two_valued_directions(clinics.checkpoint<Completion>("completion").points),
      [&](const Eigen::ArrayXd& sides) { return (sides == truth).all() || (sides != truth).all(); }));
}

BOOST_AUTO_TEST_CASE(by_default_a_checkpoint_holds_the_released_means_and_no_row) {
  const Clinics clinics(5);
  const auto completion = clinics.checkpoint<Completion>("completion");
  const auto agreed =
      io::unpack<Agreement>(clinics.key.open(clinics.checkpoint<messages::SealedState>("agreement").sealed).value());
  Index first = 0;
  for (const config::Client& site : clinics.cluster.clients) {
    const io::SiteData data(site, clinics.cluster);
    const auto release = io::make_release(data, site, clinics.cluster).release;
    BOOST_TEST(std::ranges::min(release->sizes) >= 5U);
    const Matrix means = math::coordinates(*release->features(agreed.schema), agreed.scaling, agreed.basis);
    BOOST_TEST((completion.points.middleRows(first, means.rows()) == means));
    first += means.rows();
    const Matrix rows = math::coordinates(*data.features(agreed.schema), agreed.scaling, agreed.basis);
    for (const auto row : rows.rowwise())
      BOOST_TEST((completion.points.rowwise() - row).rowwise().norm().minCoeff() > 0.02F);
  }
  BOOST_TEST(first == completion.points.rows());
  BOOST_TEST(first <= 100);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::pipeline
