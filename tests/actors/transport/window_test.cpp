#include <future>

#include "actors/actor.hpp"
#include "messages/rounds.hpp"
#include "tests/support/checks.hpp"

namespace labelmesh::test {
namespace {

using actors::SendWindow;

std::shared_ptr<const io::Bytes> patterned(std::size_t size) {
  auto bytes = std::make_shared<io::Bytes>(size);
  for (std::size_t i = 0; i < size; i += 1000) (*bytes)[i] = i % 251;
  return bytes;
}

using PieceTaker = messages::Interface<messages::Remote<messages::SharePiece>, messages::Remote<messages::ShareLoaded>>;

/// Either end of a share on its way. The one that knows the other asks for the pieces, and counts their bytes.
class ShareEnd final : public actors::Actor<PieceTaker> {
 public:
  static constexpr Index pieces = 540;
  static constexpr Index side = 1024;

  ShareEnd(caf::actor_config& settings, actors::Network* network, PieceTaker sender,
           std::promise<std::int64_t>* received)
      : Actor(settings, *network, "end"), other_(std::move(sender)), received_(received) {}

  behavior_type make_behavior() override {
    if (other_) post(other_, messages::ShareLoaded{});
    return behave(remote(&ShareEnd::on_piece), remote(&ShareEnd::on_request));
  }

 private:
  void on_request(messages::ShareLoaded) {
    other_ = sender<PieceTaker>();
    confirmed({});
  }

  void confirmed(const caf::actor_addr&) override {
    for (; !received_ && count_ < pieces && window(other_).has_room(); ++count_)
      post(other_, messages::SharePiece{1, math::Tile{count_, 0, Matrix::Constant(side, side, float(count_))}});
  }

  void on_piece(const messages::SharePiece& piece) {
    const auto& tile = std::get<math::Tile>(piece.piece);
    if (tile.first_row == count_ && (tile.entries.array() == float(count_)).all()) bytes_ += 4 * tile.entries.size();
    if (++count_ == pieces) received_->set_value(bytes_);
  }

  PieceTaker other_;
  std::promise<std::int64_t>* received_;
  Index count_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(window)

BOOST_AUTO_TEST_CASE(saved_up_confirmations_never_leave_the_window_shut) {
  for (const std::size_t size : {0, 1000, 700'000, 9'000'000}) {
    SendWindow window;
    actors::Receipts receipts;
    std::deque<messages::Slice> on_the_way;
    const auto message = patterned(size);
    for (int i = 0; i < 20; ++i)
      window.send(message, [&](const messages::Slice& slice) { on_the_way.push_back(slice); });
    std::size_t received = 0;
    for (; !on_the_way.empty(); on_the_way.pop_front()) {
      received += on_the_way.front().bytes.size();
      if (const auto ack = receipts.add(on_the_way.front(), false)) window.confirm(ack->bytes);
    }
    BOOST_TEST(received == 20 * size);
    BOOST_TEST(window.has_room());

    window.send(patterned(1), [&](const messages::Slice& slice) { on_the_way.push_back(slice); });
    window.confirm(receipts.add(on_the_way.at(0), true).value().bytes);
    BOOST_TEST(window.idle());
  }
}

BOOST_AUTO_TEST_CASE(messages_of_any_size_arrive_whole_and_in_order_however_late_the_confirmations) {
  const auto property = [] {
    const auto size = rc::gen::element<std::size_t>(0, 1, 5000, messages::max_part_bytes, messages::max_part_bytes + 1,
                                                    5 * messages::max_part_bytes);
    SendWindow window;
    actors::Assembly assembly;
    std::deque<messages::Slice> travelling;
    std::vector<io::Bytes> sent;
    std::vector<io::Bytes> received;
    const auto deliver = [&](int count) {
      for (; count > 0 && !travelling.empty(); --count, travelling.pop_front()) {
        std::size_t unconfirmed = 0;
        for (const auto& slice : travelling) unconfirmed += slice.bytes.size();
        RC_ASSERT(unconfirmed < SendWindow::width + messages::max_part_bytes);
        if (const auto whole = assembly.add(travelling.front())) received.push_back(*whole);
        window.confirm(SendWindow::weight(travelling.front()));
      }
    };
    for (int message = 0; message < 5; ++message) {
      const auto bytes = patterned(*rc::gen::resize(100, size));
      sent.push_back(*bytes);
      window.send(bytes, [&](messages::Slice slice) { travelling.push_back(std::move(slice)); });
      deliver(*rc::gen::element(0, 1, 4));
    }
    deliver(1000);
    RC_ASSERT(bool(received == sent));
    RC_ASSERT(window.idle());
  };
  check_property(property, 12);
}

BOOST_AUTO_TEST_CASE(a_peer_that_confirms_nothing_gets_one_window) {
  SendWindow window;
  std::size_t emitted = 0;
  for (int message = 0; message < 100'000; ++message)
    window.send(patterned(0), [&](const auto& slice) { emitted += SendWindow::weight(slice); });
  BOOST_TEST(emitted == SendWindow::width);
  BOOST_TEST(!window.has_room());
}

BOOST_AUTO_TEST_CASE(a_slice_that_does_not_continue_the_last_is_malformed) {
  const auto bytes = patterned(10);
  actors::Assembly assembly;
  BOOST_CHECK_THROW(assembly.add({30, 10, bytes, *bytes}), io::Malformed);
  BOOST_CHECK_THROW(assembly.add({5, 0, bytes, *bytes}), io::Malformed);
  BOOST_TEST(!assembly.add({30, 0, bytes, *bytes}));
  BOOST_CHECK_THROW(assembly.add({30, 20, bytes, *bytes}), io::Malformed);
}

BOOST_AUTO_TEST_CASE(a_message_too_large_for_memory_is_refused_at_its_first_slice) {
  const auto bytes = patterned(10);
  const std::uint64_t most = actors::Assembly::max_size();
  actors::Assembly assembly;
  BOOST_TEST(!assembly.add({most, 0, bytes, *bytes}));
  for (const std::uint64_t total : {most + 1, UINT64_MAX})
    BOOST_CHECK_THROW(assembly.add({total, 0, bytes, *bytes}), io::Malformed);
}

BOOST_AUTO_TEST_CASE(a_share_of_more_than_two_gigabytes_arrives_over_tls) {
  const io::Credential authority = io::make_authority();
  // As in a node, the networks live until the process ends.
  const auto network = [&](io::Role role, const std::string& name) {
    return new actors::Network({"", authority.certificate, io::issue(authority, role, name)}, Seconds(1));
  };
  static auto* server = network(io::Role::server, "server");
  static auto* client = network(io::Role::client, "north");
  static std::promise<std::int64_t> received;

  auto sender = caf::actor_cast<caf::actor>(server->system().spawn<ShareEnd>(server, PieceTaker(), nullptr));
  const std::uint16_t port =
      server->listen({}, actors::expect(io::Role::client, "north"), [sender](const auto&) { return sender; });
  const auto found = client->dial({{"127.0.0.1", port}}, io::Role::server, "server", Seconds(30));
  const auto receiver = client->system().spawn<ShareEnd>(client, caf::actor_cast<PieceTaker>(found), &received);

  auto bytes = received.get_future();
  BOOST_TEST_REQUIRE((bytes.wait_for(std::chrono::minutes(5)) == std::future_status::ready));
  BOOST_TEST(bytes.get() == ShareEnd::pieces * ShareEnd::side * ShareEnd::side * 4);
  BOOST_TEST(server->traffic().sent > 1UL << 31);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test
