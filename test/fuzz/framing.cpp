#include "kernlens/Serve/Framing.h"
#include "Fuzz.h"

#include <vector>

namespace {

/// The messages of a stream that arrives in pieces of `step` bytes, and then "!" if it is refused.
std::vector<std::string> messagesOf(std::string_view stream, std::size_t step) {
  kernlens::FrameReader reader;
  std::vector<std::string> messages;
  try {
    for (std::size_t at = 0; at < stream.size(); at += step) {
      reader.feed(stream.substr(at, step));
      while (std::optional<std::string> message = reader.next())
        messages.push_back(std::move(*message));
    }
  } catch (const kernlens::Error &) {
    messages.emplace_back("!");
  }
  return messages;
}

} // namespace

void fuzz(std::string_view bytes) {
  expect(messagesOf(bytes, bytes.size()) == messagesOf(bytes, 1 + bytes.size() % 61));
  expect(messagesOf(kernlens::framed(bytes), 4096) == std::vector{std::string(bytes)});
}
