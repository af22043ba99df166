#include <set>

#include "actors/actor.hpp"
#include "actors/server/round_collector.hpp"
#include "actors/server/server_node.hpp"

namespace labelmesh::actors {
namespace {

/// Runs the rounds: sends each holder its rows of the iterate, and ends the round at the k-th good reply.
class Decoder final : public Actor<messages::DecoderActor> {
 public:
  Decoder(caf::actor_config& settings, ServerNode* shared)
      : Actor(settings, shared->network, "decoder"), shared_(*shared) {
    shared_.decoder.set(handle());
  }

  behavior_type make_behavior() override {
    tell(shared_.server.get(), messages::Restarted{});
    on_tick({});
    return behave(here(&Decoder::on_multiply), here(&Decoder::on_assignment), remote(&Decoder::on_product),
                  here(&Decoder::on_tick));
  }

  void on_exit() override {
    holders_.clear();
    Actor::on_exit();
  }

 private:
  struct Sent {
    Index round = 0;
    Time time;
  };

  struct Holder {
    messages::ClientActor client;  ///< if it is ready
    std::map<std::uint64_t, Sent> unanswered;
  };

  struct Current {
    messages::Multiply request;
    math::Compact iterate;
    Time began = now();
    std::optional<RoundCollector> collector;
    std::vector<messages::Round::Arrival> arrivals;
  };

  void on_multiply(messages::Multiply request) {
    // A share's rows are padded, but are never twice the operator's.
    largest_product_ =
        std::max<std::uint64_t>(largest_product_, 2 * sizeof(float) * (request.x.rows() + 1024) * request.x.cols());
    math::Compact iterate = math::compact(request.x);
    current_.emplace(Current{std::move(request), std::move(iterate)});
    for (Holder& holder : holders_) holder.unanswered.erase(current_->request.ticket);
    send_iterates();
  }

  void on_assignment(messages::Assignment assignment) {
    if (assignment.encoding != encoding_) {
      encoding_ = std::move(assignment.encoding);
      timings_ = {encoding_};
      holders_.assign(assignment.ready.size(), {});
      if (current_)
        current_.emplace(Current{std::move(current_->request), std::move(current_->iterate), current_->began});
    }
    for (std::size_t holder = 0; holder < holders_.size(); ++holder)
      if (proxy_of(holders_[holder].client) != proxy_of(assignment.ready[holder]))
        holders_[holder] = {assignment.ready[holder]};
    send_iterates();
  }

  std::uint64_t largest_message(const caf::actor_addr& client) override {
    return small_message + (asked_.contains(proxy_of(client)) ? largest_product_ : 0);
  }

  void lost(const caf::actor_addr& client) override { asked_.erase(proxy_of(client)); }

  void confirmed(const caf::actor_addr&) override { send_iterates(); }

  /// A holder that has not confirmed its last iterate is skipped, so nothing piles up for one that has stalled.
  void send_iterates() {
    if (!current_ || !encoding_ || encoding_->source != current_->request.source) return;
    const messages::Multiply& request = current_->request;
    for (std::size_t index = 0; index < holders_.size(); ++index) {
      Holder& holder = holders_[index];
      if (!holder.client || holder.unanswered.contains(request.ticket) || !window(holder.client).idle() ||
          (current_->collector && current_->collector->has(int(index))))
        continue;
      asked_.insert(proxy_of(holder.client));
      holder.unanswered[request.ticket] = {request.round, now()};
      if (holder.unanswered.size() > 4096) holder.unanswered.erase(holder.unanswered.begin());
      post(holder.client, messages::Iterate{encoding_->epoch, request.ticket,
                                            math::gather_compact(current_->iterate, encoding_->shares[index].touched)});
    }
    if (!current_->collector) current_->collector.emplace(encoding_, request.ticket, request.x);
  }

  void on_product(messages::Product product) {
    const auto holder = std::ranges::find(holders_, sender<messages::ClientActor>(), &Holder::client);
    if (holder == holders_.end() || product.epoch != encoding_->epoch || !holder->unanswered.contains(product.round))
      return;
    const auto ticket = product.round;
    const Sent sent = holder->unanswered[ticket];
    const int index = int(holder - holders_.begin());
    const messages::Round::Arrival arrival{encoding_->holders[index],
                                           {index, seconds_since(sent.time), product.seconds}};

    using Verdict = RoundCollector::Verdict;
    const Verdict verdict =
        current_ && current_->collector ? current_->collector->add(index, std::move(product)) : Verdict::stale;
    const io::Json about{{"stage", encoding_->stage},
                         {"round", sent.round},
                         {"node", arrival.client},
                         {"seconds", rounded(arrival.timing.seconds)},
                         {"computing", rounded(arrival.timing.computing)}};
    if (verdict == Verdict::wrong) {
      shared_.events.add("wrong", about);
      tell(shared_.server.get(), messages::Distrust{arrival.client});
      if (arrival.client == config::server_name) end_round(encoding_->source->apply(current_->request.x));
      return;
    }
    holder->unanswered.erase(ticket);
    if (timings_.replies.size() >= 2048)
      timings_.replies.erase(timings_.replies.begin(), timings_.replies.begin() + 1024);
    timings_.replies.push_back(arrival.timing);
    if (verdict == Verdict::stale) return shared_.events.add("late", about);
    current_->arrivals.push_back(arrival);
    if (verdict == Verdict::decisive) end_round(current_->collector->decode());
  }

  /// Clients that live but never answer must not hold the job for ever.
  void on_tick(messages::Tick) {
    if (current_ && encoding_ && now() - current_->began > shared_.node.cluster.supervision.patience) {
      spdlog::warn("round {} has not ended in time; the server computes it", current_->request.round);
      end_round(current_->request.source->apply(current_->request.x));
    }
    remind(Seconds(1), messages::Tick{});
  }

  void end_round(Matrix product) {
    current_->request.ended({current_->request.ticket, std::move(product), seconds_since(current_->began),
                             std::move(current_->arrivals), encoding_});
    // Ever more rarely, as what there is to learn settles.
    if (++timings_.rounds >= 16 && (std::has_single_bit(std::size_t(timings_.rounds)) || timings_.rounds % 256 == 0)) {
      timings_.columns = current_->request.x.cols();
      tell(shared_.encoder.get(), timings_);
    }
    current_.reset();
  }

  ServerNode& shared_;
  std::shared_ptr<const messages::Encoding> encoding_;
  std::vector<Holder> holders_;
  std::optional<Current> current_;
  messages::Timings timings_;
  std::set<const void*> asked_;  ///< the clients that were ever sent an iterate
  std::uint64_t largest_product_ = 0;
};

}  // namespace

messages::DecoderActor spawn_decoder(ServerNode& shared) { return shared.network.system().spawn<Decoder>(&shared); }

}  // namespace labelmesh::actors
