// The input is PTX, a line "--", and then lines of: the extent, an expectation, and the arguments.
#include "kernlens/Bundle/Arguments.h"
#include "Fuzz.h"

#include <llvm/ADT/StringExtras.h>

void fuzz(std::string_view bytes) {
  using namespace kernlens;
  const auto [ptx, options] = llvm::StringRef(bytes).split("\n--\n");
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(options.rtrim('\n'), '\n'))
    lines.emplace_back(line);
  if (lines.size() < 2)
    return;
  const ArgumentSources sources{[](const std::string &path) { return path; }, 1 << 16};
  parseExtent(lines[0]);
  Bundle bundle = bindArguments(std::make_shared<KernelCode>(ptxKernels(ptx).front()),
                                {lines.begin() + 2, lines.end()}, sources);
  if (!lines[1].empty())
    setExpectation(bundle, lines[1], sources);
  for (const BufferArray &array : bundle.arrays)
    expect(array.offset + array.bytes() <= bundle.buffers.at(array.buffer).input.bytes.size());
}
