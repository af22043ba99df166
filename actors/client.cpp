#include "actors/client.hpp"

#include "actors/client/faults.hpp"
#include "actors/client/multiplier.hpp"
#include "actors/site_actor.hpp"
#include "actors/watch.hpp"
#include "io/stewardship/update_signal.hpp"
#include "math/parallel.hpp"
#include "pipeline/site/searcher.hpp"
#include "pipeline/site/site_session.hpp"

namespace labelmesh::actors {
namespace {

using FindServer = std::function<messages::ServerActor()>;

class Client final : public SiteActor<messages::ClientActor> {
 public:
  Client(caf::actor_config& settings, Node* node, Network* network, config::Client entry, std::int64_t restarts,
         FindServer find)
      : SiteActor(settings, *node, *network, entry, "client"),
        entry_(std::move(entry)),
        restarts_(restarts),
        find_server_(std::move(find)),
        threads_(node_.threads_for(entry_)),
        faults_(node_.cluster, entry_),
        watch_(node_.cluster.supervision.heartbeat_timeout),
        update_signal_(node_.cluster.job.output / entry_.name),
        multiplier_(entry_, threads_, [this](auto error) { then([error] { std::rethrow_exception(error); }); }) {}

  behavior_type make_behavior() override {
    if (entry_.is_site()) {
      site_.emplace(node_.cluster, entry_.name, node_.kit, node_.launch.by_hand(), *audit_);
      requests_.run([this] { unusable_ = !site_->prepare(); });
    }
    dialler_.run([this] { dial(); });
    on_tick({});
    return behave(remote(&Client::on_request), remote(&Client::on_order), remote(&Client::on_dismissal),
                  remote(&Client::on_welcome), remote(&Client::on_terms), remote(&Client::on_outcome),
                  remote(&Client::on_share), remote(&Client::on_piece), remote(&Client::on_iterate),
                  here(&Client::on_connected), continuations(), here(&Client::on_tick));
  }

  void on_exit() override {
    dialler_.stop();
    multiplier_.stop();
    requests_.stop();
    if (server_) network().disconnect(server_.address());
    server_ = nullptr;
    Actor::on_exit();
  }

 private:
  /// For the threads: packs the message there, and sends it from the actor.
  template <class Handle, class T>
  void then_post(const Handle& to, const T& message, std::function<Seconds()> delay = nullptr) {
    const auto send = [this, to, bytes = std::make_shared<const io::Bytes>(io::pack(message)),
                       content = content_of(message)] { post_packed<T>(to, bytes, content); };
    then([this, send, delay = std::move(delay)] {
      const Seconds wait = delay ? delay() : Seconds(0);
      wait > Seconds(0) ? remind(wait, messages::Continuation{send}) : send();
    });
  }

  void dial() {
    const Time start = now();
    bool mentioned = false;
    for (Seconds pause{0.001};; pause = std::min(pause * 1.3, Seconds(0.25))) {
      try {
        return tell(handle(), messages::Connected{find_server_()});
      } catch (const Refused& error) {
        spdlog::error("cannot join the server: {}", error.what());
        return node_.finish(2);
      } catch (const std::exception& error) {
        // With no server to tell, the log has said all there is.
        if (unusable_ && node_.launch.by_hand() && !node_.launch.waits) return node_.finish(2);
        const std::string problem =
            fmt::format("cannot reach the server at {} for {:.0f} s: {}", to_string(node_.cluster.server.address),
                        seconds_since(start), error.what());
        if (now() - start > node_.cluster.supervision.patience && !node_.launch.waits) {
          spdlog::error("{}; start it, or check server.address", problem);
          return node_.finish(1);
        }
        if (now() - start > Seconds(4) && !std::exchange(mentioned, true)) spdlog::warn("{}; still trying", problem);
      }
      if (!dialler_.sleep(pause)) return;
    }
  }

  void on_connected(messages::Connected connected) {
    server_ = std::move(connected.server);
    told_waiting_ = false;
    post(server_, node_.hello(restarts_, threads_));
  }

  void on_welcome(const messages::Welcome& welcome) {
    network().hear_revocations(welcome.revoked, sender<caf::actor_addr>());
    standing_ = site_ && welcome.standing;
    update_signal_.listen(standing_);
  }

  void on_terms(messages::JobTerms terms) {
    if (!site_) return;
    job_ = terms.job;
    requests_.run([this, terms = std::move(terms)] {
      math::with_threads(site_threads(), [&] {
        site_->begin(terms, [&] {
          awaits_approval_ = true;
          return job_ == terms.job && requests_.sleep(Seconds(0.1));
        });
      });
      awaits_approval_ = false;
    });
  }

  void on_outcome(const messages::JobOutcome& outcome) {
    job_ = 0;
    if (site_) {
      // Now, as a dismissal may follow, and again in turn, as the site may not have read the terms yet.
      audit_->end_job(outcome.status);
      requests_.run([this, outcome] { audit_->end_job(outcome.status); });
    }
    // The folder may have been cleared meanwhile.
    update_signal_.listen(standing_);
  }

  /// Sites differ in size, so a large one may use cores that its neighbours have left.
  int site_threads() const { return entry_.threads ? threads_ : 2 * threads_; }

  void lost(const caf::actor_addr& actor) override {
    if (proxy_of(server_) != proxy_of(actor)) return;
    spdlog::info("lost the server; dialling again");
    network().disconnect(actor);
    server_ = nullptr;
    update_signal_.listen(standing_ = false);
    dialler_.run([this] { dial(); });
  }

  void on_tick(messages::Tick) {
    if (watch_.tick(now()) && server_ && watch_.too_long(network().silence(server_.address())))
      network().disconnect(server_.address());
    tell_state(server_, has_progress_to_show());
    if (server_ && update_signal_.take()) post(server_, messages::JobWanted{});
    remind(watch_.interval(), messages::Tick{});
  }

  /// The server gives up on a site that has shown none for `patience`, as it is then blocked.
  bool has_progress_to_show() {
    if (open_requests_ == 0 || awaits_approval_) progress_shown_ = now();
    if (now() - progress_shown_ < node_.cluster.supervision.patience / 4) return false;
    progress_shown_ = now();
    const Seconds busy = requests_.busy_time();
    return std::exchange(busy_time_, busy) < busy;
  }

  void on_request(messages::Request request) {
    const auto server = sender<messages::ServerActor>();
    if (std::holds_alternative<messages::ShowLog>(request.body))
      return post(server, messages::Answer{request.ticket, messages::LogLines{recent_log()}});
    ++open_requests_;
    requests_.run([this, server, request = std::make_shared<messages::Request>(std::move(request))] {
      math::with_threads(site_threads(), [&] {
        auto reply = searcher_.answer(request->body);
        if (!reply) reply = site_ ? site_->answer(*request) : pipeline::run_request(nullptr, *request);
        then_post(server, messages::Answer{request->ticket, std::move(*reply)});
        --open_requests_;
        if (site_) site_->work_ahead();
      });
    });
  }

  void on_order(messages::Order order) {
    if (order.kind == messages::Order::Kind::crash) throw std::runtime_error("an operator asked for a drill");
    spdlog::info("holding each reply back for {} s, as an operator asked", order.seconds);
    faults_.set_delay(Seconds(order.seconds));
  }

  void on_dismissal(const messages::Dismissal& dismissal) {
    if (!dismissal.reason.empty())
      spdlog::log(dismissal.status == 0 ? spdlog::level::info : spdlog::level::err, dismissal.reason);
    node_.finish(dismissal.status);
  }

  void on_share(messages::ShareHeader header) {
    fraction_ = header.fraction;
    multiplier_.replace(header, [this, encoder = sender<messages::EncoderActor>(), epoch = header.epoch] {
      then_post(encoder, messages::ShareLoaded{epoch});
    });
  }

  void on_piece(messages::SharePiece piece) { multiplier_.add(std::move(piece)); }

  void on_iterate(messages::Iterate iterate) {
    multiplier_.multiply(std::move(iterate),
                         [this, decoder = sender<messages::DecoderActor>()](const messages::Product& product) {
                           then_post(decoder, product, [this] { return faults_.next_delay(fraction_); });
                         });
  }

  const config::Client entry_;
  std::int64_t restarts_;
  FindServer find_server_;
  int threads_;
  messages::ServerActor server_;
  double fraction_ = 0;
  InjectedFaults faults_;
  Watch watch_;
  bool standing_ = false;
  io::UpdateSignal update_signal_;
  Time progress_shown_ = now();
  Seconds busy_time_{0};
  std::atomic<int> open_requests_{0};
  std::atomic<std::uint64_t> job_{0};
  std::atomic<bool> unusable_{false};          ///< its files were, when it started
  std::optional<pipeline::SiteSession> site_;  ///< used on the requests' thread only, as is the searcher
  pipeline::Searcher searcher_;
  Multiplier multiplier_;
  Background requests_;
  Background dialler_;
};

}  // namespace

messages::ClientActor spawn_client(Node& node, Network& network, std::int64_t restarts) {
  const FindServer dial = [&node, &network] {
    return caf::actor_cast<messages::ServerActor>(network.dial(
        server_endpoint(node.cluster, node.kit), io::Role::server, std::string(config::server_name), Seconds(5)));
  };
  return network.system().spawn<Client>(&node, &network, node.cluster.client(node.name), restarts, dial);
}

messages::ClientActor spawn_own_worker(Node& node, Network& network, FindServer find_server) {
  const FindServer find = [find_server = std::move(find_server)] {
    if (auto server = find_server()) return server;
    throw Unreachable("it is restarting");
  };
  return network.system().spawn<Client>(&node, &network,
                                        config::Client{.name = node.name, .threads = math::usable_cores()}, 0, find);
}

}  // namespace labelmesh::actors
