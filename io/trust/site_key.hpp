#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "io/bytes.hpp"
#include "io/trust/kit.hpp"
#include "math/random.hpp"

namespace labelmesh::io {

/// Fresh randomness from the operating system.
std::uint64_t random_number();

/// Words that cannot be guessed without `secret`, even from others of them.
std::vector<std::uint64_t> secret_words(ByteView secret, std::size_t count);

/// A generator whose start cannot be guessed without `secret`. Its draws give it away, so they must stay secret too.
math::Random random_from(ByteView secret);

/// How numbers become integers, so that masked sums are exact: `limbs` integers of 52 bits each, of which the last
/// bit is worth 2^lowest_bit.
struct FixedPoint {
  std::int32_t lowest_bit = 0;
  std::int32_t limbs = 1;
};

/// Any sum of squares of single-precision numbers, exactly.
inline constexpr FixedPoint any_magnitude{-312, 12};

/// Numbers under masks that only the site key can take off. Anyone can add such sums.
struct MaskedSum {
  FixedPoint format;
  std::int64_t columns = 0;
  std::vector<std::array<std::uint8_t, 24>> nonces;  ///< one for each mask that lies on it
  std::vector<std::uint64_t> words;

  /// Throws std::invalid_argument if the shapes differ. An empty sum takes any shape.
  MaskedSum& operator+=(const MaskedSum& other);
};

/// The secret that sites share, and that the server and workers never get.
class SiteKey {
 public:
  static SiteKey generate();

  /// The key that the client's entry names, or else that of its kit. Throws an InputError if it is not a key.
  static SiteKey of(const config::Client& client, const Kit& kit);
  static SiteKey load(const std::filesystem::path& file);
  static SiteKey from_text(std::string_view text, const std::filesystem::path& origin);
  std::string text() const;

  /// Encrypts and authenticates.
  Bytes seal(ByteView plain) const;
  /// Nothing if `sealed` was changed, or sealed under another key.
  std::optional<Bytes> open(ByteView sealed) const;

  /// Each call uses a fresh mask.
  MaskedSum mask(MatrixD values, FixedPoint format) const;
  MatrixD unmask(const MaskedSum& sum) const;

  /// The key for sums that the server may have unmasked. It opens nothing that was masked or sealed under this one.
  SiteKey for_results() const;

  /// A keyed hash, from which nobody without the key can test a guess at `value`.
  std::uint64_t tag(std::uint64_t value) const;

 private:
  using Key = std::array<std::uint8_t, 32>;
  Key subkey(std::uint64_t purpose) const;
  std::vector<std::uint64_t> pad(const std::array<std::uint8_t, 24>& nonce, std::size_t words) const;

  Key key_{};
};

}  // namespace labelmesh::io
