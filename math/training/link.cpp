#include "math/training/link.hpp"

namespace labelmesh::math {

void Account::give(const Vector& amount) {
  if (given_.size() == 0)
    given_ = amount;
  else
    given_ += amount;
}

void Account::take(const PeerShare& share) {
  if (share.epoch != epoch_ || share.round <= taken_round_) return;
  taken_round_ = share.round;
  taken_ = share.given;
}

void Account::add_balance(Vector& tracker) const {
  if (taken_.size() > 0) tracker += taken_;
  if (given_.size() > 0) tracker -= given_;
}

double Account::dot(const Vector& v) const {
  return taken_.size() > 0 && given_.size() > 0 ? (taken_ - given_).dot(v) : 0;
}

void Account::close() { follow(epoch_ + 1); }

void Account::follow(std::int64_t epoch) {
  if (epoch <= epoch_) return;
  *this = {};
  epoch_ = epoch;
}

}  // namespace labelmesh::math
