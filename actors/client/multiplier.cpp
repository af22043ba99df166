#include "actors/client/multiplier.hpp"

#include "actors/client/faults.hpp"
#include "math/parallel.hpp"

namespace labelmesh::actors {

Multiplier::Multiplier(const config::Client& client, int threads, std::function<void(std::exception_ptr)> failed)
    : client_(client), threads_(threads), failed_(std::move(failed)) {}

void Multiplier::run(std::function<void()> task) {
  thread_.run([this, task = std::move(task)] {
    try {
      math::with_threads(threads_, task);
    } catch (const std::exception&) {
      failed_(std::current_exception());
    }
  });
}

void Multiplier::cancel() {
  if (cancelled_) *cancelled_ = true;
  cancelled_ = std::make_shared<std::atomic<bool>>(false);
}

void Multiplier::stop() {
  cancel();
  thread_.stop();
}

void Multiplier::replace(const messages::ShareHeader& header, std::function<void()> loaded) {
  cancel();
  run([this, header, loaded = std::move(loaded)] {
    header_ = header;
    share_.emplace(header.rows, header.columns);
    loaded_ = loaded;
    if (header_.pieces == 0) loaded_();
  });
}

void Multiplier::add(messages::SharePiece piece) {
  run([this, piece = std::make_shared<messages::SharePiece>(std::move(piece))] {
    if (piece->epoch != header_.epoch || header_.pieces <= 0) return;
    share_->add(std::move(piece->piece));
    if (--header_.pieces == 0) loaded_();
  });
}

void Multiplier::multiply(messages::Iterate iterate, std::function<void(messages::Product)> done) {
  cancel();
  run([this, iterate = std::make_shared<messages::Iterate>(std::move(iterate)), cancelled = cancelled_,
       done = std::move(done)] {
    if (*cancelled || !share_ || iterate->epoch != header_.epoch || header_.pieces > 0) return;
    // A client that is always overtaken still finishes now and then, or the server could not measure its speed.
    const std::atomic<bool> never{false};
    const Time start = now();
    auto rows = share_->multiply(std::move(iterate->rows), cut_short_ < 2 ? *cancelled : never);
    cut_short_ = rows ? 0 : cut_short_ + 1;
    if (!rows) return;
    if (client_.slowdown > 1) thread_.sleep((now() - start) * (client_.slowdown - 1));
    corrupt(*rows, client_.corrupt);
    done({iterate->epoch, iterate->round, seconds_since(start), std::move(*rows)});
  });
}

}  // namespace labelmesh::actors
