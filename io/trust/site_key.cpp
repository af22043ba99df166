#include "io/trust/site_key.hpp"

#include <mutex>

#include <boost/numeric/conversion/cast.hpp>
#include <openssl/evp.h>
#include <sodium.h>

#include "config/error.hpp"
#include "io/files.hpp"
#include "math/parallel.hpp"

namespace labelmesh::io {
namespace {

constexpr std::string_view key_prefix = "labelmesh-site-key-1:";
constexpr int limb_bits = 52;
enum Purpose : std::uint64_t { sealing = 1, masking, tagging, results };

void start_sodium() {
  static const int status = sodium_init();
  if (status < 0) throw std::runtime_error("libsodium cannot start");
}

std::array<std::uint32_t, randombytes_SEEDBYTES / 4> digest_of(ByteView secret) {
  start_sodium();
  std::array<std::uint32_t, randombytes_SEEDBYTES / 4> digest{};
  crypto_generichash(reinterpret_cast<std::uint8_t*>(digest.data()), sizeof digest, secret.data(), secret.size(),
                     nullptr, 0);
  return digest;
}

}  // namespace

std::uint64_t random_number() {
  start_sodium();
  std::uint64_t number = 0;
  randombytes_buf(&number, sizeof number);
  return number;
}

std::vector<std::uint64_t> secret_words(ByteView secret, std::size_t count) {
  std::vector<std::uint64_t> words(count);
  randombytes_buf_deterministic(words.data(), count * sizeof(std::uint64_t),
                                reinterpret_cast<const std::uint8_t*>(digest_of(secret).data()));
  return words;
}

math::Random random_from(ByteView secret) {
  const auto digest = digest_of(secret);
  std::seed_seq seeds(digest.begin(), digest.end());
  return math::Random(seeds);
}

MaskedSum& MaskedSum::operator+=(const MaskedSum& other) {
  if (nonces.empty()) return *this = other;
  if (words.size() != other.words.size() || columns != other.columns)
    throw std::invalid_argument("masked sums differ in shape");
  for (std::size_t i = 0; i < words.size(); ++i) words[i] += other.words[i];
  nonces.insert(nonces.end(), other.nonces.begin(), other.nonces.end());
  return *this;
}

SiteKey SiteKey::generate() {
  start_sodium();
  SiteKey key;
  randombytes_buf(key.key_.data(), key.key_.size());
  return key;
}

SiteKey SiteKey::of(const config::Client& client, const Kit& kit) {
  return client.site_key.empty() ? from_text(kit.site_key, kit.folder + "/site.key") : load(client.site_key);
}

SiteKey SiteKey::load(const std::filesystem::path& file) { return from_text(read_secret(file), file); }

SiteKey SiteKey::from_text(std::string_view text, const std::filesystem::path& origin) {
  start_sodium();
  SiteKey key;
  std::size_t length = 0;
  const auto digits = text.substr(std::min(text.size(), key_prefix.size()));
  if (!text.starts_with(key_prefix) ||
      sodium_hex2bin(key.key_.data(), key.key_.size(), digits.data(), digits.size(), " \r\n", &length, nullptr) != 0 ||
      length != key.key_.size())
    throw InputError("{} is not a site key, which is \"{}\" and 64 hex digits; copy it again from another site",
                     origin.string(), key_prefix);
  return key;
}

std::string SiteKey::text() const {
  std::array<char, 2 * sizeof(Key) + 1> digits{};
  return fmt::format("{}{}\n", key_prefix, sodium_bin2hex(digits.data(), digits.size(), key_.data(), key_.size()));
}

SiteKey::Key SiteKey::subkey(std::uint64_t purpose) const {
  Key derived;
  crypto_kdf_derive_from_key(derived.data(), derived.size(), purpose, "labelmsh", key_.data());
  return derived;
}

SiteKey SiteKey::for_results() const {
  SiteKey derived;
  derived.key_ = subkey(results);
  return derived;
}

Bytes SiteKey::seal(ByteView plain) const {
  constexpr auto nonce = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
  Bytes sealed(nonce + plain.size() + crypto_aead_xchacha20poly1305_ietf_ABYTES);
  randombytes_buf(sealed.data(), nonce);
  crypto_aead_xchacha20poly1305_ietf_encrypt(sealed.data() + nonce, nullptr, plain.data(), plain.size(), nullptr, 0,
                                             nullptr, sealed.data(), subkey(sealing).data());
  return sealed;
}

std::optional<Bytes> SiteKey::open(ByteView sealed) const {
  constexpr auto nonce = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
  if (sealed.size() < nonce + crypto_aead_xchacha20poly1305_ietf_ABYTES) return std::nullopt;
  Bytes plain(sealed.size() - nonce - crypto_aead_xchacha20poly1305_ietf_ABYTES);
  if (crypto_aead_xchacha20poly1305_ietf_decrypt(plain.data(), nullptr, nullptr, sealed.data() + nonce,
                                                 sealed.size() - nonce, nullptr, 0, sealed.data(),
                                                 subkey(sealing).data()) != 0)
    return std::nullopt;
  return plain;
}

std::vector<std::uint64_t> SiteKey::pad(const std::array<std::uint8_t, 24>& nonce, std::size_t words) const {
  Key once;
  crypto_generichash(once.data(), once.size(), nonce.data(), nonce.size(), subkey(masking).data(), sizeof(Key));
  const std::array<std::uint8_t, 16> counter{};
  const std::shared_ptr<EVP_CIPHER_CTX> cipher(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  std::vector<std::uint64_t> stream(words);
  auto* bytes = reinterpret_cast<std::uint8_t*>(stream.data());
  int size = boost::numeric_cast<int>(words * sizeof(std::uint64_t));
  if (EVP_EncryptInit(cipher.get(), EVP_aes_256_ctr(), once.data(), counter.data()) != 1 ||
      EVP_EncryptUpdate(cipher.get(), bytes, &size, bytes, size) != 1)
    throw std::runtime_error(
        fmt::format("cannot make a mask: {}; check that this host's openssl.cnf allows AES", openssl_error()));
  return stream;
}

MaskedSum SiteKey::mask(MatrixD values, FixedPoint format) const {
  // This leaves room for the parts of 256 sites.
  if (!(values.array().abs() < std::ldexp(1.0, format.lowest_bit + (format.limbs - 1) * limb_bits + 55)).all())
    throw std::overflow_error("a total is too large to mask; look for a huge number in the data");
  MaskedSum sum{format, values.cols(), {{}}};
  randombytes_buf(sum.nonces[0].data(), sum.nonces[0].size());
  sum.words = pad(sum.nonces[0], values.size() * format.limbs);
  for (int limb = format.limbs - 1; limb >= 0; --limb) {
    const double unit = std::ldexp(1.0, format.lowest_bit + limb * limb_bits);
    const double per_unit = 1 / unit;
    std::uint64_t* word = sum.words.data() + limb * values.size();
    for (double& rest : std::span(values.data(), values.size())) {
      const auto digits = static_cast<std::int64_t>(rest * per_unit);
      rest -= double(digits) * unit;
      *word++ += digits;
    }
  }
  return sum;
}

MatrixD SiteKey::unmask(const MaskedSum& sum) const {
  const auto [lowest_bit, limbs] = sum.format;
  if (limbs < 1 || limbs > any_magnitude.limbs || std::abs(std::int64_t{lowest_bit}) > 400 || sum.columns < 1)
    throw std::invalid_argument("a masked sum has no valid format");
  std::vector<std::uint64_t> words = sum.words;
  std::mutex subtracting;
  math::parallel_for(std::ssize(sum.nonces), 1, [&](Index site, Index) {
    const auto mask = pad(sum.nonces[site], sum.words.size());
    const std::scoped_lock lock(subtracting);
    std::ranges::transform(words, mask, words.begin(), std::minus());
  });
  MatrixD values = MatrixD::Zero(std::ssize(words) / limbs / sum.columns, sum.columns);
  for (int limb = limbs - 1; limb >= 0; --limb) {
    const double unit = std::ldexp(1.0, lowest_bit + limb * limb_bits);
    for (Index i = 0; i < values.size(); ++i)
      values.data()[i] += unit * double(static_cast<std::int64_t>(words[limb * values.size() + i]));
  }
  return values;
}

std::uint64_t SiteKey::tag(std::uint64_t value) const {
  std::uint64_t tagged = 0;
  crypto_shorthash(reinterpret_cast<std::uint8_t*>(&tagged), reinterpret_cast<const std::uint8_t*>(&value),
                   sizeof value, subkey(tagging).data());
  return tagged;
}

}  // namespace labelmesh::io
