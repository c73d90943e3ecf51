// libFuzzer's entry point. A harness includes this and defines `fuzz`.
#pragma once

#include "kernlens/Support/Error.h"

#include <cstdint>
#include <cstdlib>
#include <string_view>

/// May refuse its input with an Error. Any other exception is a finding.
void fuzz(std::string_view bytes);

/// Makes a broken promise a finding.
inline void expect(bool holds) {
  if (!holds)
    std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each harness is a program of one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char *>(data), size});
  } catch (const kernlens::Error &) {
    return 0;
  }
  return 0;
}
