#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <string>
#include <variant>

#include "io/bytes.hpp"
#include "io/fields.hpp"
#include "math/sparse.hpp"

/// Packs values into bytes, for messages, sealed notes and checkpoints. It takes numbers, enums, strings, vectors,
/// variants, Eigen matrices, and plain structs of these. Numbers travel as their bits, little-endian.
namespace labelmesh::io {

static_assert(std::endian::native == std::endian::little);

struct Malformed : std::runtime_error {
  Malformed() : std::runtime_error("malformed data") {}
};

namespace archive {

template <class T>
concept Dense = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

template <class T>
concept Sequence = !Dense<T> && requires(T & sequence) {
  sequence.resize(0);
};

template <class T>
concept Variant = requires {
  std::variant_size<T>::value;
};

/// Whether a value can be copied as it lies in memory: it has no padding, and every bit pattern is valid.
template <class T>
inline constexpr bool is_raw = (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) || std::is_enum_v<T>;
template <class T, std::size_t N>
inline constexpr bool is_raw<std::array<T, N>> = is_raw<T>;
template <>
inline constexpr bool is_raw<math::Entry> = true;

/// Hands the value's bytes to `put(address, size)`.
template <class T, class Put>
void write(const T& value, Put& put) {
  if constexpr (is_raw<T> || std::is_same_v<T, bool>) {
    put(&value, sizeof value);
  } else if constexpr (Dense<T>) {
    write(std::array<std::uint64_t, 2>{std::uint64_t(value.rows()), std::uint64_t(value.cols())}, put);
    put(value.data(), value.size() * sizeof(typename T::Scalar));
  } else if constexpr (Sequence<T>) {
    write(std::uint64_t{value.size()}, put);
    if constexpr (is_raw<typename T::value_type>)
      put(value.data(), value.size() * sizeof(typename T::value_type));
    else
      for (const auto& item : value) write(item, put);
  } else if constexpr (Variant<T>) {
    write(static_cast<std::uint8_t>(value.index()), put);
    std::visit([&](const auto& held) { write(held, put); }, value);
  } else {
    for_each_field(value, [&](const auto& field) { write(field, put); });
  }
}

/// Reads values back. It checks every count against the bytes that are left before it allocates.
class Reader {
 public:
  explicit Reader(ByteView bytes) : rest_(bytes) {}
  bool done() const { return rest_.empty(); }

  template <class T>
  void read(T& value) {
    if constexpr (is_raw<T>) {
      take(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, bool>) {
      value = next<std::uint8_t>() != 0;
    } else if constexpr (Dense<T>) {
      const auto [rows, columns] = next<std::array<std::uint64_t, 2>>();
      if (rows > INT32_MAX || columns > INT32_MAX || (T::ColsAtCompileTime == 1 && columns != 1)) throw Malformed();
      fitting(rows * columns, sizeof(typename T::Scalar));
      value.resize(rows, columns);
      take(value.data(), value.size() * sizeof(typename T::Scalar));
    } else if constexpr (Sequence<T>) {
      read_sequence(value);
    } else if constexpr (Variant<T>) {
      read_alternative<0>(value, next<std::uint8_t>());
    } else {
      for_each_field(value, [this](auto& field) { this->read(field); });
    }
  }

 private:
  template <class T>
  T next() {
    T value;
    read(value);
    return value;
  }

  template <class T>
  void read_sequence(T& value) {
    using Item = typename T::value_type;
    const auto count = fitting(next<std::uint64_t>(), is_raw<Item> ? sizeof(Item) : 1);
    value.clear();
    if constexpr (is_raw<Item>) {
      value.resize(count);
      take(value.data(), count * sizeof(Item));
    } else {
      while (value.size() < count) read(value.emplace_back());
    }
  }

  template <std::size_t I, class T>
  void read_alternative(T& value, std::size_t index) {
    if constexpr (I == std::variant_size_v<T>)
      throw Malformed();
    else if (index == I)
      read(value.template emplace<I>());
    else
      read_alternative<I + 1>(value, index);
  }

  std::uint64_t fitting(std::uint64_t count, std::size_t item_size) const {
    if (count > rest_.size() / item_size) throw Malformed();
    return count;
  }

  void take(void* to, std::size_t size) {
    if (fitting(size, 1) > 0) std::memcpy(to, rest_.data(), size);
    rest_ = rest_.subspan(size);
  }

  ByteView rest_;
};

}  // namespace archive

template <class T>
Bytes pack(const T& value) {
  std::size_t total = 0;
  auto count = [&](const void*, std::size_t size) { total += size; };
  archive::write(value, count);
  Bytes bytes;
  bytes.reserve(total);
  auto append = [&](const void* data, std::size_t size) {
    bytes.insert(bytes.end(), static_cast<const std::uint8_t*>(data), static_cast<const std::uint8_t*>(data) + size);
  };
  archive::write(value, append);
  return bytes;
}

/// Throws Malformed unless `bytes` are exactly one packed T.
template <class T>
T unpack(ByteView bytes) {
  T value{};
  archive::Reader reader(bytes);
  reader.read(value);
  if (!reader.done()) throw Malformed();
  return value;
}

}  // namespace labelmesh::io
