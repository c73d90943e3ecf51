// The base protocol of LSP: each message follows a header that gives its length.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kernlens {

constexpr std::size_t maxHeaderBytes = std::size_t{8} << 10;
constexpr std::size_t maxMessageBytes = std::size_t{256} << 20;

/// Splits a stream of bytes into messages, however the stream is cut.
class FrameReader {
public:
  void feed(std::string_view bytes);
  /// The next whole message, if it has arrived. Throws Error on a bad header, after which there is
  /// no telling where a message begins.
  std::optional<std::string> next();

private:
  std::string buffer;
  std::size_t consumed = 0;
};

/// `message` after its header.
std::string framed(std::string_view message);

} // namespace kernlens
