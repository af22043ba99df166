#include "actors/actor.hpp"
#include "actors/server/server_node.hpp"
#include "math/parallel.hpp"
#include "pipeline/allocation.hpp"

namespace labelmesh::actors {
namespace {

/// Makes the shares and streams them to their holders: once, and again to one that has restarted. When the cluster
/// changes too much for that, it encodes anew.
class Encoder final : public Actor<messages::EncoderActor> {
 public:
  Encoder(caf::actor_config& settings, ServerNode* shared)
      : Actor(settings, shared->network, "encoder"), shared_(*shared), allocation_(shared->node.cluster) {
    shared_.encoder.set(handle());
  }

  behavior_type make_behavior() override {
    tell(shared_.server.get(), messages::Restarted{});
    return behave(here(&Encoder::on_encode), here(&Encoder::on_colleagues), here(&Encoder::on_set_k),
                  here(&Encoder::on_timings), remote(&Encoder::on_loaded));
  }

  void on_exit() override {
    streams_.clear();
    present_.clear();
    Actor::on_exit();
  }

 private:
  /// One holder's share on its way.
  struct Stream {
    messages::ClientActor client;
    std::size_t pieces_sent = 0;
    bool loaded = false;
  };

  void on_encode(messages::Encode encode) {
    if (encode.source != wanted_.source) drop_encoding();
    wanted_ = std::move(encode);
    allocation_.set_scheme(wanted_.scheme.value_or(shared_.node.cluster.coding.scheme));
    review();
  }

  void on_colleagues(messages::Colleagues colleagues) {
    present_ = std::move(colleagues.all);
    review();
  }

  void on_set_k(messages::SetK set) {
    allocation_.set_k(set.k);
    review();
  }

  void on_timings(const messages::Timings& timings) {
    if (timings.encoding != encoding_ || wanted_.scheme) return;
    allocation_.learn(timings);
    review();
  }

  void on_loaded(messages::ShareLoaded loaded) {
    for (std::size_t holder = 0; holder < streams_.size(); ++holder)
      if (loaded.epoch == encoding_->epoch && streams_[holder].client == sender<caf::actor_addr>()) {
        streams_[holder].loaded = true;
        shared_.events.add("share", {{"node", encoding_->holders[holder]}, {"stage", encoding_->stage}});
        assign();
      }
  }

  std::uint64_t largest_message(const caf::actor_addr&) override { return small_message; }

  void confirmed(const caf::actor_addr& client) override {
    for (std::size_t holder = 0; holder < streams_.size(); ++holder)
      if (streams_[holder].client == client) pump(holder);
  }

  void review() {
    if (wanted_.source) {
      std::vector<std::string> names;
      for (const auto& colleague : present_) names.push_back(colleague.name);
      eligible_ = allocation_.eligible(names, *wanted_.source);
      const auto reason = encoding_ ? allocation_.objection(*encoding_, eligible_) : "the stage has begun";
      if (reason && !eligible_.empty()) encode(*reason);
      for (std::size_t holder = 0; holder < streams_.size(); ++holder) open_stream(holder);
      if (encoding_ && !encoding_->verifier) {
        // The clients load their shares meanwhile.
        math::Random secret(io::random_number());
        encoding_->verifier.emplace(*encoding_->source, encoding_->layout, secret);
      }
    }
    assign();
  }

  void encode(const std::string& reason) {
    drop_encoding();
    encoding_ = std::make_shared<messages::Encoding>(
        messages::Encoding{io::random_number(), wanted_.source, wanted_.stage, eligible_,
                           allocation_.layout(wanted_.source->size(), eligible_)});
    const math::Layout& layout = encoding_->layout;
    encoding_->shares.resize(layout.holders);
    math::parallel_for(layout.holders, 1, [&](Index holder, Index) {
      encoding_->shares[holder] = wanted_.source->encode(layout.bands(int(holder)));
    });
    streams_.resize(layout.holders);

    io::Json holders = io::Json::array();
    for (int holder = 0; holder < layout.holders; ++holder)
      holders.push_back({{"node", eligible_[holder]},
                         {"rows", layout.share_rows(holder)},
                         {"columns", encoding_->shares[holder].touched.size()}});
    shared_.events.add("encoded", {{"stage", wanted_.stage},
                                   {"scheme", config::scheme_names[std::size_t(allocation_.scheme())]},
                                   {"n", layout.holders},
                                   {"k", layout.needed},
                                   {"reason", reason},
                                   {"holders", holders}});
  }

  void drop_encoding() {
    for (const Stream& stream : streams_)
      if (stream.client) post(stream.client, messages::ShareHeader{});
    streams_.clear();
    encoding_ = nullptr;
  }

  /// Starts the share on its way if its holder is a client that has not had it.
  void open_stream(std::size_t holder) {
    const auto found = std::ranges::find(present_, encoding_->holders[holder], &messages::Colleagues::One::name);
    if (found == present_.end() || proxy_of(found->actor) == proxy_of(streams_[holder].client)) return;
    streams_[holder] = {found->actor};
    const math::ShareMaker& share = encoding_->shares[holder];
    const Index rows = encoding_->layout.share_rows(int(holder));
    post(found->actor, messages::ShareHeader{encoding_->epoch, rows, std::ssize(share.touched),
                                             std::ssize(share.pieces), double(rows) / double(encoding_->layout.size)});
    pump(holder);
  }

  /// Makes pieces only as fast as the client takes them.
  void pump(std::size_t holder) {
    Stream& stream = streams_[holder];
    const auto& pieces = encoding_->shares[holder].pieces;
    while (stream.pieces_sent < pieces.size() && window(stream.client).has_room())
      post(stream.client, messages::SharePiece{encoding_->epoch, pieces[stream.pieces_sent++]()});
  }

  void lost(const caf::actor_addr& client) override {
    std::erase_if(present_, [&](const auto& colleague) { return proxy_of(colleague.actor) == proxy_of(client); });
    for (Stream& stream : streams_)
      if (proxy_of(stream.client) == proxy_of(client)) stream = {};
  }

  void assign() {
    messages::Assignment assignment{encoding_};
    for (std::size_t holder = 0; holder < streams_.size(); ++holder) {
      const bool ready = streams_[holder].loaded && std::ranges::count(eligible_, encoding_->holders[holder]) > 0;
      assignment.ready.push_back(ready ? streams_[holder].client : messages::ClientActor());
    }
    tell(shared_.decoder.get(), std::move(assignment));
  }

  ServerNode& shared_;
  pipeline::Allocation allocation_;
  messages::Encode wanted_;
  std::vector<messages::Colleagues::One> present_;
  std::vector<std::string> eligible_;
  std::shared_ptr<messages::Encoding> encoding_;
  std::vector<Stream> streams_;
};

}  // namespace

messages::EncoderActor spawn_encoder(ServerNode& shared) { return shared.network.system().spawn<Encoder>(&shared); }

}  // namespace labelmesh::actors
