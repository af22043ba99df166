#include "pipeline/training/trainee.hpp"

#include <fmt/format.h>

#include "pipeline/training/setup.hpp"

/// Messages, and the agreement before training. The phases are in trainee_phases.cpp and trainee_validation.cpp.
namespace labelmesh::pipeline {
namespace {

/// Notes wait for others to travel with, so that a peer's messages do not grow in number with the peers. In seconds.
constexpr double note_delay_per_peer = 1e-3;

/// Adds the mask that grows from a seed, or with `sign` -1 takes it away.
void add_mask(MaskedTotals& totals, const messages::MaskSeed& seed, int sign) {
  const auto mask = io::secret_words(io::pack(seed), totals.columns.words.size() + totals.targets.words.size());
  auto next = mask.begin();
  for (auto* sum : {&totals.columns, &totals.targets})
    for (auto& word : sum->words) word += sign * *next++;
}

/// A mask for the results. The sealed totals of the seed's `owner` differ from one training to the next, and so then
/// does the mask. Otherwise two trainings on one release would show how a site's own results differ.
void add_result_mask(io::MaskedSum& sum, const messages::MaskSeed& seed, const Flood& flood, int owner, int sign) {
  io::Bytes secret = io::pack(seed);
  std::ranges::copy(flood.content(Trainee::totals, owner), std::back_inserter(secret));
  const auto mask = io::secret_words(secret, sum.words.size());
  for (std::size_t i = 0; i < mask.size(); ++i) sum.words[i] += sign * mask[i];
}

}  // namespace

Trainee::Trainee(const config::Cluster& cluster, std::string name, const io::Kit& kit, SourceLoader load)
    : cluster_(cluster),
      name_(std::move(name)),
      kit_(kit),
      load_(std::move(load)),
      self_(peer_number(cluster, name_)),
      topology_(training_topology(cluster)),
      flood_(topology_.peers()) {}

void Trainee::connect(int neighbour) {
  connected_.insert(neighbour);
  flood_.connect(neighbour);
  // Ahead of the seed, with which a neighbour that has started again would publish its totals anew.
  send_notes(neighbour);
  if (identity_ != 0) output_.letters.emplace_back(neighbour, seed_for(neighbour));
  for (auto& stage : stages_)
    if (stage.peer) stage.peer->connect(neighbour);
}

void Trainee::disconnect(int neighbour) {
  connected_.erase(neighbour);
  flood_.disconnect(neighbour);
  std::erase_if(early_, [&](const auto& entry) { return entry.first.second == neighbour; });
  for (auto& stage : stages_)
    if (stage.peer) stage.peer->disconnect(neighbour);
}

void Trainee::receive(int neighbour, Message message, double now) {
  if (auto* notes = std::get_if<messages::Notes>(&message)) {
    flood_.receive(neighbour, std::move(*notes));
  } else if (const auto* seed = std::get_if<messages::MaskSeed>(&message)) {
    seeds_[neighbour] = *seed;
  } else {
    auto& [phase, share] = std::get<messages::TrainingShare>(message);
    if (phase >= 0 && phase < std::ssize(stages_) && stages_[phase].peer)
      stages_[phase].peer->receive(neighbour, std::move(share), now);
    else if (share.weights.size() > 0)
      early_[{phase, neighbour}] = std::move(share);
  }
}

void Trainee::publish(int topic, io::Bytes content) {
  topic_ = topic;
  waiting_since_ = NAN;
  flood_.add({topic, self_, std::move(content)});
}

void Trainee::send_notes(int neighbour) {
  if (flood_.has_news_for(neighbour)) output_.letters.emplace_back(neighbour, flood_.take_news_for(neighbour));
}

bool Trainee::has_notes_to_send() const {
  return std::ranges::any_of(connected_, [this](int neighbour) { return flood_.has_news_for(neighbour); });
}

std::vector<std::string> Trainee::names_of(const std::vector<int>& peers) const {
  const auto all = cluster_.site_names();
  std::vector<std::string> names(peers.size());
  std::ranges::transform(peers, names.begin(), [&](int peer) { return all[peer]; });
  return names;
}

bool Trainee::advance(double now) {
  const bool moved = work_or_fail(now);
  if (now >= notes_due_ && has_notes_to_send()) {
    for (const int neighbour : connected_) send_notes(neighbour);
    notes_due_ = now + note_delay_per_peer * topology_.peers();
  }
  return moved;
}

bool Trainee::work_or_fail(double now) {
  const auto fail = [&](int exit_status, const char* status, const std::string& reason) {
    output_.outcome = {exit_status, status, reason};
    return ended_ = true;
  };
  try {
    return work(now);
  } catch (const InputError& error) {
    return fail(2, "bad input", error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "failed", name_ + " has run out of memory; give its host more");
  } catch (const std::exception& error) {
    return fail(1, "failed", error.what());
  }
}

bool Trainee::work(double now) {
  // A phase that has ended still answers a neighbour that comes late.
  bool moved = false;
  for (int phase = 0; phase < std::ssize(stages_) && stages_[phase].peer; ++phase) {
    moved = stages_[phase].peer->advance(now);
    for (auto& [to, share] : stages_[phase].peer->take_outbox())
      output_.letters.emplace_back(to, messages::TrainingShare{phase, std::move(share)});
  }
  if (ended_) return false;
  // Results that have all come are good, whoever has given up since.
  if (trained_ && flood_.has_any(given_up) && !flood_.missing(results).empty())
    return give_up("another site could not go on"), true;
  if (is_in_phase()) {
    if (moved) after_round(now);
    return moved;
  }
  const auto missing = awaited();
  if (missing.empty()) return go_on(now), true;
  if (std::isnan(waiting_since_)) waiting_since_ = now;
  if (now >= deadline() && trained_) return give_up("a site was away"), true;
  if (now >= deadline())
    throw std::runtime_error(fmt::format("{} has waited {:g} s for {} in vain; check that they run and can be reached",
                                         name_, cluster_.supervision.patience.count(),
                                         fmt::join(names_of(missing), ", ")));
  return false;
}

bool Trainee::is_in_phase() const { return !stages_.empty() && stages_.back().peer && topic_ < results_made; }

double Trainee::wake_time() const { return has_notes_to_send() ? std::fmin(notes_due_, deadline()) : deadline(); }

double Trainee::deadline() const {
  if (ended_) return std::numeric_limits<double>::infinity();
  if (is_in_phase()) return stages_.back().peer->wake_time();
  // For validation, a neighbour that has gone is awaited only as long as at the end of training.
  const bool deserted = trained_ && connected_.size() < topology_.neighbours(self_).size();
  return waiting_since_ + (deserted ? link_options(cluster_, 0).grace : cluster_.supervision.patience.count());
}

std::vector<int> Trainee::awaited() const {
  if (topic_ < 0) return {};
  if (topic_ != results_made && (topic_ != introductions || identity_ == 0)) return flood_.missing(topic_);
  // After a restart the others still have this peer's totals, and a neighbour that is away need not be waited for.
  std::vector<int> neighbours = topology_.neighbours(self_);
  std::erase_if(neighbours, [&](int peer) {
    return seeds_.contains(peer) || flood_.contains(topic_ == results_made ? results : totals, self_);
  });
  return neighbours;
}

void Trainee::go_on(double now) {
  if (topic_ < 0)
    publish(introductions, io::pack(Greeting{training_set_.emplace(cluster_, name_, load_).introduction(),
                                             training_set_->profile(), reading_checksum(cluster_)}));
  else if (identity_ == 0)
    meet();
  else if (topic_ == introductions)
    publish_totals();
  else if (topic_ == totals)
    settle();
  else if (topic_ == announcements)
    prepare_phase();
  else if (topic_ == results_made)
    publish_results();
  else if (topic_ == results)
    calibrate();
  else
    begin_phase(now);
}

void Trainee::meet() {
  std::vector<Introduction> sites;
  std::vector<io::Profile> profiles;
  std::vector<std::uint64_t> readings;
  for (auto& [introduction, profile, reading] : flood_.read<Greeting>(introductions)) {
    readings.push_back(reading);
    sites.push_back(std::move(introduction));
    profiles.push_back(std::move(profile));
  }
  if (sites[self_].fingerprint != training_set_->introduction().fingerprint)
    throw InputError("the files of {} have changed during training; start labelmesh train again", name_);
  const std::uint64_t identity = io::checksum(io::pack(sites)) | 1;
  training_set_->meet(std::move(sites), profiles, self_);
  own_totals_ = training_set_->own_totals();
  // If only some sites' masks changed, those of the others would show how the totals of these have changed.
  mask_context_ = io::checksum(io::pack(own_totals_), io::checksum(io::pack(readings), identity));
  identity_ = identity;
  waiting_since_ = NAN;
  for (const int neighbour : connected_) output_.letters.emplace_back(neighbour, seed_for(neighbour));
}

messages::MaskSeed Trainee::seed_for(int neighbour) const {
  // It is the same after a restart, or the masks would not cancel, and differs for other totals.
  math::Random random =
      io::random_from(io::as_bytes(fmt::format("{} {} {}", kit_.credential.key, mask_context_, neighbour)));
  return {{random(), random(), random(), random()}};
}

void Trainee::publish_totals() {
  // Every site has the site key, so its masks hide nothing here. Those shared with one neighbour each do, and cancel.
  const io::SiteKey key = io::SiteKey::of(cluster_.client(name_), kit_);
  MaskedTotals masked{key.mask(own_totals_.columns, io::any_magnitude),
                      key.mask(own_totals_.targets, io::any_magnitude)};
  for (const int neighbour : topology_.neighbours(self_)) {
    add_mask(masked, seed_for(neighbour), 1);
    add_mask(masked, seeds_[neighbour], -1);
  }
  // Without the same key the sum would be noise, and nothing would tell.
  publish(totals, key.seal(io::pack(masked)));
}

io::Bytes Trainee::opened_note(int topic, int peer) const {
  auto opened = io::SiteKey::of(cluster_.client(name_), kit_).open(flood_.content(topic, peer));
  if (!opened)
    throw InputError("{} and {} have different site keys; give all sites the same", name_, cluster_.site_names()[peer]);
  return std::move(*opened);
}

void Trainee::publish_results() {
  const io::SiteKey key = io::SiteKey::of(cluster_.client(name_), kit_);
  io::MaskedSum masked = key.mask(trained_->results, io::any_magnitude);
  for (const int neighbour : topology_.neighbours(self_)) {
    add_result_mask(masked, seed_for(neighbour), flood_, self_, 1);
    add_result_mask(masked, seeds_[neighbour], flood_, neighbour, -1);
  }
  publish(results, key.seal(io::pack(masked)));
}

MatrixD Trainee::sum_of_results() const {
  io::MaskedSum sum;
  for (int peer = 0; peer < topology_.peers(); ++peer) sum += io::unpack<io::MaskedSum>(opened_note(results, peer));
  return io::SiteKey::of(cluster_.client(name_), kit_).unmask(sum);
}

void Trainee::settle() {
  const io::SiteKey key = io::SiteKey::of(cluster_.client(name_), kit_);
  MaskedTotals sum;
  for (int peer = 0; peer < topology_.peers(); ++peer) {
    const auto part = io::unpack<MaskedTotals>(opened_note(totals, peer));
    sum.columns += part.columns;
    sum.targets += part.targets;
  }
  training_set_->settle({key.unmask(sum.columns), key.unmask(sum.targets)});
  plan_ =
      (cluster_.train.model == config::ModelKind::laprls ? laprls_plan : network_plan)(cluster_, *training_set_, self_);
  publish(announcements, io::pack(plan_->announcement()));
}

}  // namespace labelmesh::pipeline
