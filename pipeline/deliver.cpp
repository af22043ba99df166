#include "math/decision/blend_fit.hpp"
#include "math/learners/learner.hpp"
#include "pipeline/briefing.hpp"
#include "pipeline/screening.hpp"

namespace labelmesh::pipeline {
namespace {

/// The learners could not afford more, over all sites.
constexpr double most_examples = 4000;

/// Of the errors that the graph makes on groups, at least about this share is left on the rows.
constexpr double share_of_errors_left = 2.0 / 3;

std::vector<messages::SealedExamples> collect_examples(JobContext& job, const Outcome& outcome) {
  std::vector<std::string> sites;
  for (std::size_t site = 0; site < job.sites.size(); ++site)
    if (!outcome.coarse[site] && !outcome.completion->labels[site].rows.empty()) sites.push_back(job.sites[site]);
  messages::ShareExamples request{*outcome.agreement, most_examples / outcome.labelling.given.labels()};
  return job.ask(sites, [&](std::size_t) { return request; });
}

messages::LabelFigures label_figures(const Outcome& outcome, bool blended) {
  const Labelling& labelling = outcome.labelling;
  const math::Given& given = labelling.given;
  const Vector counts = Vector::Map(given.counts.data(), given.values.rows());
  const Vector sums = (counts.asDiagonal() * given.values).colwise().sum();
  if (labelling.values.empty())
    // Alone, the graph's votes stand as they are. In a blend, the shares that they assume give way to the blend's.
    return {sums, blended ? labelling.decision.shares : Vector::Ones(sums.size())};
  const float mean = sums[0] / given.labels();
  const Vector squares =
      (given.values.col(0).array() - mean).square() + Vector::Map(given.variances.data(), counts.size()).array();
  return {
      {}, Vector::Constant(1, mean), labelling.offset, labelling.unit, std::sqrt(counts.dot(squares) / given.labels())};
}

/// Learns the blend from the totals of the sites' held-out labels, a step for each round of requests.
class BlendSearch {
 public:
  BlendSearch(const Outcome& outcome, const messages::LabelFigures& labels, bool blended)
      : outcome_(outcome), blended_(blended), label_shares_(labels.counts.cast<double>() / labels.counts.sum()) {
    const Index learners = blended ? std::ssize(math::Learners::blanks()) : 0;
    // On wide data the graph is most often the best by far, and on tables it seldom is.
    const float of_graph = !blended ? 1 : outcome.agreement->wide ? 0.5F : 0.25F;
    usual_ = Vector::Constant(1 + learners, (1 - of_graph) / float(std::max<Index>(1, learners)));
    usual_[0] = of_graph;
    blend.weights = usual_;
    if (outcome.labelling.values.empty()) {
      set_shares(blended ? label_shares_ : outcome.labelling.decision.shares.cast<double>(), label_shares_);
    } else {
      blend.bias = labels.graph_prior;
      blend.tilt = Vector::Ones(1);
      blend.deviation = std::max(labels.deviation, 1e-6F);
    }
  }

  /// The last round only appraises.
  int rounds() const { return blended_ && !blend.is_regression() ? 4 : 3; }

  void learn(const math::HeldOutTotals& totals) {
    math::refit_weights(totals, usual_, blend);
    if (blend.is_regression()) return;
    const bool estimated = blended_ && outcome_.class_shares.empty();
    set_shares(estimated ? math::estimate_shares(totals, label_shares_, shares_) : shares_,
               math::fair_shares(totals, label_shares_));
  }

  math::Blend blend;

 private:
  void set_shares(const VectorD& shares, const VectorD& among_fair_labels) {
    const std::vector<double>& stated = outcome_.class_shares;
    shares_ = stated.empty() ? shares : VectorD::Map(stated.data(), std::ssize(stated));
    blend.tilt = (shares_.array().max(1e-9) / among_fair_labels.array().max(1e-9)).cast<float>();
    // The learners have seen all labels, fair or not.
    blend.bias = (label_shares_.cast<float>().array().max(1e-9F) * blend.tilt.array()).log();
    if (!blended_) blend.bias.setZero();
  }

  const Outcome& outcome_;
  bool blended_;
  VectorD label_shares_;
  VectorD shares_;
  Vector usual_;
};

math::HeldOutTotals assess(JobContext& job, Briefing& briefing, const math::Blend& blend,
                           const Vector& open_means = {}) {
  messages::Unmask request;
  for (const messages::Assessment& site : briefing.ask_sites(messages::Assess{blend, open_means}))
    request.totals += site.totals;
  math::HeldOutTotals totals(blend.weights.size(), blend.bias.size());
  totals.unpack(job.ask(std::span(job.sites).first(1), [&](std::size_t) { return request; }).front().totals);
  return totals;
}

void summarise(JobContext& job, const Outcome& outcome, const math::HeldOutTotals& totals, const math::Blend& blend,
               const messages::LabelFigures& labels) {
  const Vector shares = blend.weights / std::max(blend.weights.sum(), 1e-30F);
  job.summary.learners = {{"graph", shares[0]}};
  for (Index place = 1; place < shares.size(); ++place)
    job.summary.learners.push_back({math::name_of(math::Learners::blanks()[place - 1]), shares[place]});

  // The other methods' scores still hold some of a label that is held out. And if most labels cannot be held out, the
  // rest do not speak for the whole.
  if (job.cluster.propagation.method != config::Method::harmonic || outcome.neighbourhood->sigma > 0 ||
      2 * totals.fitted(0) < outcome.labelling.given.labels())
    return;
  math::Appraisal& appraisal = job.summary.appraisal = math::appraise(totals, blend, labels.unit, labels.deviation);
  // The graph's labels are held out against their groups' classes, and sites get many of the rows right that differ
  // from their group.
  if (outcome.is_grouped() && !blend.is_regression())
    appraisal.overall.high += (1 - appraisal.overall.high) * (1 - share_of_errors_left) * shares[0];
}

}  // namespace

std::vector<SiteFigures> deliver(JobContext& job, const Outcome& outcome) {
  const bool blended = learners_could_help(job.cluster, outcome);
  const messages::LabelFigures labels = label_figures(outcome, blended);
  // If a site has gone for good, the job fails here, before any other has replaced its earlier labels.
  Briefing briefing(job, outcome, labels,
                    blended ? collect_examples(job, outcome) : std::vector<messages::SealedExamples>());
  BlendSearch search(outcome, labels, blended);
  for (int round = 0; round + 1 < search.rounds(); ++round) search.learn(assess(job, briefing, search.blend));
  math::HeldOutTotals totals = assess(job, briefing, search.blend);
  Vector open_means;
  if (const double open = totals[math::HeldOutTotals::open_rows]; open > 0 && job.sites.size() > 1) {
    open_means = (totals.by_class.row(math::HeldOutTotals::open_mass).transpose() / open).cast<float>();
    totals = assess(job, briefing, search.blend, open_means);
  }
  summarise(job, outcome, totals, search.blend, labels);

  std::vector<SiteFigures> sites;
  for (messages::Delivered& site :
       briefing.ask_sites(messages::Deliver{search.blend, open_means, job.summary.appraisal.overall})) {
    site.counts.by_class.resize(outcome.classes.names.size());
    sites.push_back({job.sites[sites.size()], std::move(site.counts)});
  }
  return sites;
}

}  // namespace labelmesh::pipeline
