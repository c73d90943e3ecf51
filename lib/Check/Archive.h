// Carries results from a forked child to its parent. Both are the same program, so the bytes need
// no version and no validation.
#pragma once

#include "kernlens/Check/IrAnalysis.h"

#include <tuple>

namespace kernlens::check {

// Binding every member makes a forgotten one a compile error.
// clang-format off
inline auto fields(Location &x) { auto &[a, b, c, d] = x; return std::tie(a, b, c, d); }
inline auto fields(Frame &x) { auto &[a, b, c, d, e, f] = x; return std::tie(a, b, c, d, e, f); }
inline auto fields(Symptom &x) { auto &[a, b, c, d] = x; return std::tie(a, b, c, d); }
inline auto fields(Cascade &x) { auto &[a] = x; return std::tie(a); }
inline auto fields(Hazard &x) { auto &[a, b, c] = x; return std::tie(a, b, c); }
inline auto fields(KernelEvidence &x) { auto &[a, b, c, d] = x; return std::tie(a, b, c, d); }
inline auto fields(LoweredKernel &x) { auto &[a, b] = x; return std::tie(a, b); }
inline auto fields(TypedValue &x) {
  auto &[a, b, c, d, e, f, g, h] = x; return std::tie(a, b, c, d, e, f, g, h);
}
inline auto fields(TypedBlock &x) { auto &[a, b] = x; return std::tie(a, b); }
inline auto fields(TypedFunction &x) { auto &[a, b, c, d] = x; return std::tie(a, b, c, d); }
inline auto fields(KernelTypes &x) { auto &[a, b, c] = x; return std::tie(a, b, c); }
// clang-format on

/// Passes each part of `value` to `move(void *, size)`, which either stores or restores it.
template <typename T, typename Move>
void transfer(T &value, Move &&move) {
  if constexpr (std::is_scalar_v<T>) {
    move(&value, sizeof value);
  } else if constexpr (requires { value.has_value(); }) {
    bool present = value.has_value();
    transfer(present, move);
    if (present)
      transfer(value ? *value : value.emplace(), move);
  } else if constexpr (requires { value.resize(0); }) {
    std::size_t size = value.size();
    transfer(size, move);
    value.resize(size);
    if constexpr (std::is_same_v<T, std::string>)
      move(value.data(), size);
    else
      for (auto &item : value)
        transfer(item, move);
  } else {
    std::apply([&](auto &...parts) { (transfer(parts, move), ...); }, fields(value));
  }
}

template <typename T>
std::string packed(T value) {
  std::string bytes;
  transfer(value, [&](const void *part, std::size_t size) {
    bytes.append(static_cast<const char *>(part), size);
  });
  return bytes;
}

template <typename T>
T unpacked(std::string_view bytes) {
  T value;
  transfer(value, [&](void *part, std::size_t size) {
    bytes.remove_prefix(bytes.copy(static_cast<char *>(part), size));
  });
  return value;
}

} // namespace kernlens::check
