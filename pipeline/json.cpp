#include "pipeline/json.hpp"

#include "io/clock.hpp"

namespace labelmesh::pipeline {
namespace {

const config::Names status_names{"converged",    "planned", "out of rounds", "diverged", "bad input",
                                 "site missing", "aborted", "stopped",       "failed"};

struct EventWriter {
  io::EventLog& log;

  void operator()(const StageBegan& event) const { log.add("stage", {{"stage", event.stage}, {"state", "begin"}}); }
  void operator()(const Resumed& event) const { log.add("resumed", {{"checkpoint", event.checkpoint}}); }
  void operator()(const SearchShared& event) const { log.add("search", {{"tiles", event.tiles}}); }

  void operator()(const StageEnded& event) const {
    log.add("stage", {{"stage", event.stage}, {"state", "end"}, {"seconds", rounded(event.seconds)}});
  }

  void operator()(const RoundEnded& event) const {
    io::Json fields{{"stage", event.stage},
                    {"round", event.round},
                    {"seconds", rounded(event.seconds)},
                    {"residual", event.residual}};
    if (event.tolerance) fields["tolerance"] = *event.tolerance;
    io::Json& first = fields["first"] = io::Json::array();
    for (const auto& [client, timing] : event.first)
      first.push_back(
          {{"node", client}, {"seconds", rounded(timing.seconds)}, {"computing", rounded(timing.computing)}});
    log.add("round", fields);
  }
};

io::Json forecast_json(const Forecast& option) {
  return {{"scheme", name_of(option.scheme, config::scheme_names)},
          {"k", option.k},
          {"round_seconds", option.round_seconds},
          {"round_bytes", option.round_bytes},
          {"total_seconds", option.total_seconds}};
}

void add_plan(const Plan& plan, io::Json& json) {
  json["ranks"] = {{"curve", io::Json::array()}, {"recommended", plan.ranks.recommended}};
  for (const math::RankPoint& point : plan.ranks.points)
    json["ranks"]["curve"].push_back(
        {{"rank", point.rank}, {"rho", point.rho}, {"gamma", point.gamma}, {"recall", point.recall}});
  json["assumed_rounds"] = plan.assumed_rounds;
  if (plan.links) {
    const auto& [route, seconds, fit, n, best_k] = *plan.links;
    json["route"] = {{"latency_seconds", route.latency},
                     {"bytes_per_second", 1 / std::max(route.seconds_per_byte, 1e-12)}};
    json["round_trips"] = {
        {"shift_seconds", fit.shift},     {"excess_seconds", fit.excess},           {"mu", fit.mu()},
        {"k_star", math::best_k(fit, n)}, {"rate", math::best_code_rate(fit.mu())}, {"seconds", seconds}};
    json["coding"] = {{"n", n}, {"k", best_k}};
  }
  json["fastest"] = forecast_json(plan.fastest);
  for (const Forecast& option : plan.options) json["options"].push_back(forecast_json(option));
}

void add_graph(const Summary& summary, io::Json& json) {
  if (const math::DescentSummary& descent = summary.descent; descent.rounds > 0)
    json["completion"] = {{"rounds", descent.rounds},
                          {"settled", descent.stop == math::DescentSummary::Stop::settled},
                          {"first_misfit", descent.first_misfit},
                          {"misfit", descent.misfit}};
  if (const auto& search = summary.search)
    json["graph"] = {{"recall", search->reach.recall},
                     {"compared", std::lround(search->reach.compared)},
                     {"search_seconds", rounded(search->seconds)}};
  if (const auto& graph = summary.graph) {
    json["graph"].update({{"nodes", graph->nodes}, {"edges", graph->edges}});
    if (graph->sigma > 0) json["graph"]["sigma"] = graph->sigma;
  }
}

io::Json estimate_json(const char* key, const math::Estimate& estimate) {
  if (estimate.held_out == 0) return nullptr;
  return {{key, estimate.value}, {"low", estimate.low}, {"high", estimate.high}, {"held_out", estimate.held_out}};
}

void add_answers(const Summary& summary, io::Json& json) {
  const math::Appraisal& appraisal = summary.appraisal;
  const bool appraised = appraisal.overall.held_out > 0;
  const char* merit = summary.job && summary.job->classes.empty() ? "rms_error" : "accuracy";
  for (std::size_t place = 0; place < summary.learners.size(); ++place) {
    io::Json learner{{"name", summary.learners[place].name}, {"weight", rounded(summary.learners[place].weight)}};
    if (appraised && !std::isnan(appraisal.merits[place])) learner[merit] = appraisal.merits[place];
    json["learners"].push_back(learner);
  }
  if (!appraised) return;
  io::Json& estimate = json["estimate"] = estimate_json(merit, appraisal.overall);
  estimate["baseline"] = appraisal.baseline;
  for (const math::Estimate& recall : appraisal.recall) estimate["recall"].push_back(estimate_json("value", recall));
  for (const math::Estimate& precision : appraisal.precision)
    estimate["precision"].push_back(estimate_json("value", precision));
  for (const auto counts : appraisal.confusion.rowwise()) {
    io::Json& row = estimate["confusion"].emplace_back();
    for (const double count : counts) row.push_back(std::lround(count));
  }
}

void add_results(const Summary& summary, io::Json& json) {
  if (const auto& solver = summary.solver) {
    const auto& [scheme, n, k] = solver->code;
    json.update({{"rounds", solver->rounds},
                 {"residual", solver->residual},
                 {"coding", {{"scheme", name_of(scheme, config::scheme_names)}, {"n", n}, {"k", k}}}});
  }
  add_answers(summary, json);
  if (summary.counts_rounded) json["counts_rounded"] = true;
  for (const auto& [name, counts] : summary.sites) {
    json["sites"].push_back({{"name", name},
                             {"rows", counts.rows},
                             {"given", counts.given},
                             {"propagated", counts.propagated},
                             {"unreached", counts.unreached},
                             {"by_class", counts.by_class},
                             {"by_confidence", counts.by_confidence}});
    if (counts.changed < 0) continue;
    json["sites"].back()["changed"] = counts.changed;
    json["changed"] = json.value("changed", std::int64_t{0}) + counts.changed;
  }
}

}  // namespace

void add_to_log(const Event& event, io::EventLog& log) { std::visit(EventWriter{log}, event); }

io::Json to_json(const Summary& summary) {
  io::Json json{{"status", config::name_of(summary.status, status_names)}};
  if (exit_status(summary.status) != 0) json["error"] = summary.error;
  for (const auto& [stage, seconds] : summary.seconds) json["seconds"][stage] = rounded(seconds);
  if (const auto& job = summary.job) json.update({{"rows", job->rows}, {"rank", job->rank}, {"classes", job->classes}});
  add_graph(summary, json);
  add_results(summary, json);
  if (summary.plan) add_plan(*summary.plan, json);
  if (summary.reused) json["reused"] = true;
  if (!summary.resumed.empty()) json["resumed"] = summary.resumed;
  if (!summary.notes.empty()) json["notes"] = summary.notes;
  return json;
}

}  // namespace labelmesh::pipeline
