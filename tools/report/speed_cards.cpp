#include <fmt/format.h>

#include "tools/console/looks.hpp"
#include "tools/console/round_times.hpp"
#include "tools/report/html.hpp"
#include "tools/report/report.hpp"

namespace labelmesh::tools {
namespace {

std::string stage_card(const io::Json& summary) {
  std::vector<std::vector<std::string>> table{{"stage", "time", "share", ""}};
  const double total = summary.at("seconds").at("total");
  double done = 0;
  const auto add = [&](const std::string& name, double seconds, const std::string& colour) {
    table.push_back({html::escaped(name), brief_time(seconds), html::percent(seconds / total),
                     html::bar({{done, "none", ""}, {seconds, colour, ""}}, total)});
    done += seconds;
  };
  for (const auto& stage : summary.at("seconds").items())
    if (stage.key() != "total") add(stage.key(), stage.value(), "var(--accent)");
  if (total - done > 0.01 * total) add("between stages", total - done, html::colour(html::palette_size));
  return html::card("Time by stage", html::table(table), "From the start of the job, with any pauses.");
}

std::string waiting_card(const messages::ClusterView& view) {
  if (view.job.n == 0) return "";
  const auto [rounds, avoided] = waiting_of(view);
  const std::vector<std::vector<std::string>> table{
      {"rounds ended by", "time", ""},
      {"the first k replies", brief_time(rounds), html::bar({{rounds, "var(--first)", ""}}, rounds + avoided)},
      {"all n replies", "≥ " + brief_time(rounds + avoided),
       html::bar({{rounds, "var(--first)", ""}, {avoided, "var(--late)", ""}}, rounds + avoided)}};
  return html::card("The waiting that coding avoided",
                    fmt::format("<p class=figure>{}{}</p>", avoided > 0 ? "at least " : "",
                                avoided > 0 ? brief_time(avoided) : "none") +
                        html::table(table),
                    fmt::format("Had each round waited for its slowest client, with the same shares. Replies that "
                                "never came count for less than they would have cost.{}",
                                view.stride > 1 ? " Earlier rounds are estimated from an even sample." : ""));
}

/// The residual or objective of these rounds, which belong to one stage.
std::string convergence_card(const std::vector<const messages::RoundView*>& rounds, double tolerance) {
  html::Axis y{INFINITY, -INFINITY};
  for (const auto* round : rounds) y = {std::min(y.low, round->value), std::max(y.high, round->value)};
  if (tolerance > 0) y.low = std::min(y.low, tolerance / 2);
  y.logarithmic = y.low > 0 && y.high > 30 * y.low;
  y.label = [logarithmic = y.logarithmic](double value) {
    return logarithmic ? fmt::format("{:.0e}", value) : fmt::format("{:.4g}", value);
  };
  const auto last = double(rounds.back()->number);
  html::Plot plot({0, std::max(last, 5.0), false, [](double round) { return fmt::format("{:g}", round); }}, y);
  std::string steps;
  for (const auto* round : rounds) steps += plot.step(steps.empty() ? 'M' : 'L', double(round->number), round->value);
  if (tolerance > 0) plot.path(plot.step('M', 0, tolerance) + "h1000", "var(--faint)", 1, R"(stroke-dasharray="4 4")");
  plot.path(steps + "h0", "var(--accent)", 2, R"(stroke-linecap="round")");
  const std::string measure = measure_name(*rounds.back());
  return html::card(
      fmt::format("The {} of {}, by round", measure, html::escaped(rounds.back()->stage)),
      plot.markup("The " + measure + " by round", 190),
      fmt::format("It was {:.3g} after round {}.{}", rounds.back()->value, last,
                  tolerance > 0 ? fmt::format(" The dashed line is the tolerance, {:.3g}.", tolerance) : ""));
}

/// A stage that was begun again after a crash shows its last attempt.
std::string convergence_cards(const messages::ClusterView& view) {
  std::vector<std::vector<const messages::RoundView*>> stages;
  for (const messages::RoundView& round : view.rounds) {
    if (!std::isfinite(round.value)) continue;
    auto stage = std::ranges::find_if(stages, [&](const auto& rounds) { return rounds.back()->stage == round.stage; });
    if (stage == stages.end()) stage = stages.emplace(stage);
    if (!stage->empty() && stage->back()->number >= round.number) stage->clear();
    stage->push_back(&round);
  }
  std::string cards;
  for (const auto& rounds : stages)
    cards += convergence_card(rounds, &rounds == &stages.back() ? view.job.tolerance : NAN);
  return cards;
}

std::string tail_card(const messages::ClusterView& view) {
  const RoundTimes times(view);
  if (times.rounds.empty()) return "";
  const std::vector<double>& all = times.replies.empty() ? times.rounds : times.replies;
  html::Axis x{std::min(all.front(), times.rounds.front()), std::max(all.back(), times.rounds.back()), false,
               brief_time};
  x.logarithmic = x.low > 0 && x.high > 30 * x.low;
  if (!x.logarithmic) x.low = 0;
  const double least = std::pow(10.0, -std::max(2.0, std::ceil(std::log10(double(all.size())))));
  html::Plot plot(x, {least, 1, true, [](double share) { return fmt::format("{:g}%", 100 * share); }});

  std::string keys;
  const auto draw = [&](const std::vector<double>& sorted, const char* colour, const char* meaning) {
    if (sorted.empty()) return;
    std::string steps = plot.step('M', x.low, 1);
    const std::size_t size = sorted.size();
    // Ever finer towards the tail.
    for (std::size_t rank = 0; rank < size; rank += 1 + (size - rank) / 60)
      steps += plot.step('L', sorted[rank], double(size - rank) / double(size)) +
               plot.step('L', sorted[rank], double(size - rank - 1) / double(size));
    plot.path(steps, colour, 2);
    keys += html::key(colour, meaning);
  };
  draw(times.rounds, "var(--first)", "rounds");
  draw(times.replies, "var(--late)", "single replies");

  std::string caption =
      fmt::format("Half of the rounds took at most {}, and 99% at most {}.", brief_time(percentile(times.rounds, 0.5)),
                  brief_time(percentile(times.rounds, 0.99)));
  if (const auto& model = times.model) {
    std::string steps;
    for (int point = 0; point <= 100; ++point) {
      const double time = x.logarithmic ? x.low * std::pow(x.high / x.low, point / 100.0) : x.high * point / 100;
      if (model->tail(time) >= least) steps += plot.step(steps.empty() ? 'M' : 'L', time, model->tail(time));
    }
    plot.path(steps, "var(--faint)", 1.5, R"(stroke-dasharray="4 4")");
    keys += html::key("var(--faint)", "fit to the replies");
    caption += fmt::format(
        " The fit is {} plus an exponential time of mean {} (μ = {:.3g}), for which k* = {} of {}; these rounds had k "
        "= {}.",
        brief_time(model->shift), brief_time(model->excess), model->mu(), times.best_k, times.n, times.k);
  }
  if (times.missing > 0) caption += fmt::format(" Replies that never came are left out: {}.", times.missing);
  return html::card("The share that took longer", plot.markup("The tail of the round times", 160) + html::legend(keys),
                    caption);
}

}  // namespace

std::string speed_cards(const io::Json& summary, const messages::ClusterView& view) {
  return stage_card(summary) + waiting_card(view) + convergence_cards(view) + tail_card(view);
}

}  // namespace labelmesh::tools
