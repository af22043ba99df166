#include "actors/training/chronicle.hpp"

#include <fmt/format.h>

#include "actors/training/training_actors.hpp"
#include "pipeline/training/setup.hpp"

namespace labelmesh::actors {
namespace {

constexpr Seconds progress_interval{2};

std::pair<int, std::int64_t> place_of(const messages::StepReport& report) { return {report.phase, report.step}; }

void describe(const messages::Validation& validation, config::Task task, io::Json& summary) {
  static constexpr std::array bases{"none", "interrupted", "propagated", "held out"};
  summary["training"]["calibration"] = bases.at(std::min(std::size_t(validation.basis), bases.size() - 1));
  if (const auto& [value, low, high, labels] = validation.figure; labels > 0)
    summary["estimate"] = {{task == config::Task::regression ? "rms_error" : "accuracy", value},
                           {"low", low},
                           {"high", high},
                           {"held_out", labels}};
}

}  // namespace

Chronicle::Chronicle(const config::Cluster& cluster, io::EventLog& events)
    : cluster_(cluster), names_(cluster.site_names()), events_(events), peers_(names_.size()) {
  enter_stage("agreement");
}

void Chronicle::enter_stage(const std::string& name) {
  if (name == stage_) return;
  if (!stage_.empty()) {
    seconds_[stage_] = std::round(seconds_since(stage_began_) * 1e6) / 1e6;
    events_.add("stage", {{"stage", stage_}, {"state", "end"}, {"seconds", seconds_[stage_]}});
  }
  stage_ = name;
  stage_began_ = now();
  if (!name.empty()) events_.add("stage", {{"stage", name}, {"state", "begin"}});
}

void Chronicle::add(int peer, const messages::TrainingProgress& progress) {
  if (progress.resumed_at > 0)
    events_.add("resumed", {{"checkpoint", fmt::format("site {}, at round {}", names_[peer], progress.resumed_at)},
                            {"node", names_[peer]},
                            {"round", progress.resumed_at}});
  // The first reports of a phase come after a long silence of all peers.
  if (!progress.steps.empty() && progress.steps.front().step == 1)
    for (auto& reporter : peers_) reporter.heard = now();
  peers_[peer].heard = now();
  peers_[peer].waiting.insert(peers_[peer].waiting.end(), progress.steps.begin(), progress.steps.end());
  write_rounds();
}

void Chronicle::add(int peer, messages::TrainingOutcome outcome) {
  peers_[peer].outcome = std::move(outcome);
  write_rounds();
}

void Chronicle::write_rounds() {
  for (;;) {
    std::optional<messages::StepReport> next;
    for (auto& reporter : peers_) {
      auto& waiting = reporter.waiting;
      for (; !waiting.empty() && place_of(waiting.front()) <= written_; waiting.pop_front())
        reporter.latest = waiting.front();
      if (waiting.empty() && !reporter.outcome && now() - reporter.heard < 10 * report_interval(cluster_)) return;
      if (!waiting.empty() && (!next || place_of(waiting.front()) < place_of(*next))) next = waiting.front();
    }
    if (!next) return;
    write_round(*next);
  }
}

void Chronicle::write_round(const messages::StepReport& round) {
  written_ = place_of(round);
  messages::StepReport all;
  int peers = 0;
  for (auto& reporter : peers_) {
    // A peer that has missed the round counts with its latest objective.
    const bool took_part = !reporter.waiting.empty() && place_of(reporter.waiting.front()) == written_;
    const auto& report = took_part ? reporter.waiting.front() : reporter.latest;
    all.objective += report.objective;
    if (!took_part) continue;
    ++peers;
    all.disagreement = std::max(all.disagreement, report.disagreement);
    all.test_error = std::max(all.test_error, report.test_error);
    all.back_offs = std::max(all.back_offs, report.back_offs);
  }
  enter_stage(pipeline::phase_name(cluster_, round.phase));
  if (now() - progress_shown_ >= progress_interval) {
    progress_shown_ = now();
    events_.add("progress", {{"stage", stage_}, {"round", round.step}});
  }
  // The rounds of the folds say nothing of the model.
  if (stage_ == pipeline::validation_stage) return;
  last_round_ = {
      {"stage", stage_}, {"round", round.step},       {"objective", all.objective}, {"disagreement", all.disagreement},
      {"peers", peers},  {"back_offs", all.back_offs}};
  if (all.test_error >= 0) last_round_["test_error"] = all.test_error;
  events_.add("round", last_round_);
}

std::pair<int, io::Json> Chronicle::conclude() {
  for (auto& reporter : peers_) reporter.heard = {};
  write_rounds();
  enter_stage("");

  io::Json summary{{"job", "train"}, {"seconds", seconds_}, {"sites", io::Json::array()}, {"notes", io::Json::array()}};
  messages::TrainingOutcome worst{.status = "converged"};
  std::int64_t steps = 0;
  std::int64_t weights = 0;
  std::optional<messages::Validation> validation;
  std::vector<std::string> lost;
  for (std::size_t peer = 0; peer < peers_.size(); ++peer) {
    const auto& outcome = peers_[peer].outcome;
    if (!outcome) {
      lost.push_back(names_[peer]);
      continue;
    }
    if (outcome->exit_status > worst.exit_status) worst = *outcome;
    if (!validation || outcome->validation.basis < validation->basis) validation = outcome->validation;
    steps = std::max(steps, outcome->steps);
    weights = std::max(weights, outcome->weights);
    summary["sites"].push_back({{"name", names_[peer]},
                                {"rows", outcome->rows.all},
                                {"given", outcome->rows.given},
                                {"propagated", outcome->rows.propagated},
                                {"rounds", outcome->own_steps},
                                {"bytes_sent", outcome->bytes_sent},
                                {"peak_memory", outcome->peak_memory},
                                {"model", outcome->model_file}});
    if (outcome->own_steps < outcome->steps / 2)
      summary["notes"].push_back(
          fmt::format("{} took part in only {} of {} rounds, so the model knows little of its rows; "
                      "if it is slow, raise train.wait",
                      names_[peer], outcome->own_steps, outcome->steps));
  }
  if (!lost.empty() && (worst.exit_status == 0 || worst.status == "round limit"))
    worst = {1, "incomplete",
             fmt::format(
                 "{} did not finish, so the others' models may lack what its rows teach; train again when it is back",
                 fmt::join(lost, ", "))};
  if (worst.exit_status == 1 && !summary["sites"].empty() && !summary["sites"][0]["model"].get<std::string>().empty())
    worst.reason +=
        fmt::format(". The model so far is in {}",
                    (cluster_.job.output / "NAME" / summary["sites"][0]["model"].get<std::string>()).string());

  summary.update({{"status", worst.status}, {"rounds", steps}});
  if (worst.exit_status != 0) summary["error"] = worst.reason;
  summary["training"] = {{"model", cluster_.setting("train.model")},
                         {"algorithm", cluster_.setting("train.algorithm")},
                         {"surrogate", cluster_.setting("train.surrogate")},
                         {"topology", pipeline::topology_name(cluster_)},
                         {"weights", weights}};
  describe(validation.value_or(messages::Validation()), cluster_.job.task, summary);
  for (const auto* key : {"objective", "test_error", "back_offs"})
    if (last_round_.contains(key)) summary["training"][key] = last_round_[key];
  return {worst.exit_status, summary};
}

}  // namespace labelmesh::actors
