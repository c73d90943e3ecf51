// Every index and range is checked here, so that the code that uses a Bundle need not.
#include "Container.h"
#include "Manifest.h"
#include "kernlens/Bundle/Bundle.h"
#include "kernlens/Model/Rules.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Text.h"

#include <algorithm>
#include <climits>

using nlohmann::json;

namespace kernlens {
namespace {

void demand(bool holds, const std::string &otherwise) {
  if (!holds)
    throw Error(otherwise);
}

bool fits(std::size_t offset, std::size_t count, std::size_t size) {
  return offset <= size && count <= size - offset;
}

/// Copies ranges out of a payload.
class Payload {
public:
  explicit Payload(std::string_view bytes) : bytes(bytes), allowance(2 * bytes.size()) {}

  std::string at(const json &range) {
    const std::size_t offset = naturalOf(range.at(0)), count = naturalOf(range.at(1));
    demand(fits(offset, count, bytes.size()), "a range lies outside the payload");
    demand(count <= allowance, "its ranges overlap");
    allowance -= count;
    return std::string(bytes.substr(offset, count));
  }

private:
  std::string_view bytes;
  /// An unchanged buffer's range is used twice. More would let a small file fill the memory.
  std::size_t allowance;
};

Memory readMemory(const json &entry, Payload &payload) {
  Memory memory{payload.at(entry.at("bytes"))};
  for (const json &triple : listAt(entry, "relocations"))
    memory.relocations.push_back(
        {naturalOf(triple.at(0)), naturalOf(triple.at(1)), naturalOf(triple.at(2))});
  return memory;
}

Buffer readBuffer(const json &entry, Payload &payload) {
  Buffer buffer{readMemory(entry, payload)};
  if (entry.contains("expected")) {
    buffer.expected = payload.at(entry["expected"]);
    demand(buffer.expected->size() == buffer.input.bytes.size(),
           "a buffer and its reference differ in size");
  }
  return buffer;
}

std::size_t bufferSize(const Bundle &bundle, std::size_t index) {
  demand(index < bundle.buffers.size(), "it refers to a buffer that it does not have");
  return bundle.buffers[index].input.bytes.size();
}

void checkRelocations(const Memory &memory, const Bundle &bundle) {
  for (const auto &[offset, buffer, displacement] : memory.relocations) {
    demand(fits(offset, sizeof(std::uint64_t), memory.bytes.size()),
           "a pointer lies outside its argument or buffer");
    demand(displacement <= bufferSize(bundle, buffer), "a pointer points outside its buffer");
  }
}

ElementType readType(const json &entry) {
  ElementType type{entry.at("name"), naturalOf(entry.at("size"))};
  std::size_t end = 0;
  for (const json &field : listAt(entry, "fields")) {
    const std::size_t offset = naturalOf(field.at(0));
    const auto scalar = findScalar(field.at(1).get<std::string>());
    demand(scalar && offset >= end && fits(offset, sizeOf(*scalar), type.size),
           "the type " + ticked(type.name) + " has an impossible field");
    end = offset + sizeOf(*scalar);
    type.fields.push_back({offset, *scalar, field.at(2)});
  }
  return type;
}

BufferArray readArray(const json &entry, const Bundle &bundle) {
  BufferArray array{.name = entry.at("name"),
                    .argument = naturalOf(entry.at("argument")),
                    .buffer = naturalOf(entry.at("buffer")),
                    .offset = naturalOf(entry.at("offset")),
                    .rowMajor = entry.at("row_major")};
  for (const json &extent : listAt(entry, "dims"))
    array.dims.push_back(naturalOf(extent));
  for (const json &type : listAt(entry, "types"))
    array.types.push_back(readType(type));
  if (entry.contains("tags"))
    array.tags = naturalOf(entry["tags"]);

  const std::string subject = "the array " + ticked(array.name);
  const auto sized = [&](const ElementType &type) { return type.size == array.types[0].size; };
  demand(!array.types.empty() && std::ranges::all_of(array.types, sized) &&
             (array.tags || (array.types.size() == 1 && array.types[0].size > 0)),
         subject + " has an impossible element type");
  const std::size_t size = bufferSize(bundle, array.buffer);
  demand(fits(array.offset, array.bytes(), size) &&
             (!array.tags || fits(*array.tags, array.count(), size)),
         subject + " lies outside its buffer");
  return array;
}

Bundle::Extent readExtent(const json &launch, const char *key) {
  Bundle::Extent extent{};
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    extent[axis] = naturalOf(launch.at(key).at(axis), UINT32_MAX);
    demand(extent[axis] > 0, std::string("it has no ") + key);
  }
  return extent;
}

std::optional<Location> readLocation(const json &owner) {
  if (!owner.contains("location"))
    return std::nullopt;
  const json &location = owner["location"];
  return Location{location.at("file"), static_cast<int>(naturalOf(location.at("line"), INT_MAX))};
}

ReferenceFault readFault(const json &entry) {
  ReferenceFault fault{entry.at("rule"), entry.at("message"), readLocation(entry)};
  demand(findRule(fault.rule) != nullptr, "there is no rule " + ticked(fault.rule));
  return fault;
}

Bundle readLaunch(const json &launch, Payload &payload, std::shared_ptr<const KernelCode> kernel) {
  Bundle bundle{.kernel = std::move(kernel),
                .launch = readLocation(launch),
                .blocks = readExtent(launch, "blocks"),
                .threads = readExtent(launch, "threads"),
                .orderDependent = launch.at("order_dependent"),
                .missingReference = launch.at("missing_reference"),
                .cooperative = launch.value("cooperative", false)};
  bundle.sharedBytes = naturalOf(launch.at("shared_bytes"), UINT32_MAX);
  for (const json &entry : listAt(launch, "buffers"))
    bundle.buffers.push_back(readBuffer(entry, payload));
  for (const Buffer &buffer : bundle.buffers)
    checkRelocations(buffer.input, bundle);
  for (const json &entry : listAt(launch, "arguments"))
    checkRelocations(bundle.arguments.emplace_back(readMemory(entry, payload)), bundle);
  for (const json &entry : listAt(launch, "arrays"))
    bundle.arrays.push_back(readArray(entry, bundle));
  if (launch.contains("exception_buffer")) {
    bundle.exceptionBuffer = naturalOf(launch["exception_buffer"]);
    demand(bufferSize(bundle, *bundle.exceptionBuffer) == exceptionBufferBytes,
           "its exception buffer has the wrong size");
  }
  if (launch.contains("reference_fault"))
    bundle.referenceFault = readFault(launch["reference_fault"]);
  return bundle;
}

std::shared_ptr<const KernelCode> readKernel(const json &entry, Payload &payload) {
  auto kernel = std::make_shared<KernelCode>();
  readKernelFacts(entry, *kernel);
  kernel->code = payload.at(entry.at("code"));
  kernel->isPtx = entry.at("format") == "ptx";
  demand(kernel->isPtx || entry.at("format") == "bitcode", "its code has an unknown format");
  return kernel;
}

template <class Read>
Bundle consistently(Read read) {
  const std::string prefix = "the bundle is inconsistent: ";
  try {
    return read();
  } catch (const Error &error) {
    throw Error(prefix + error.what());
  } catch (const json::exception &error) {
    const std::string_view text = error.what();
    throw Error(prefix + "in its manifest," + std::string(text.substr(text.find(']') + 1)));
  }
}

} // namespace

Bundle parseBundle(std::string_view bytes) {
  const Container container = Container::open(bytes);
  Bundle bundle = consistently([&] {
    const json manifest = parseManifest(container.manifest);
    Payload payload(container.payload);
    return readLaunch(manifest.at("launch"), payload, readKernel(manifest.at("kernel"), payload));
  });
  // Last, so that an edited manifest is told its own fault.
  Container::verify(bytes);
  return bundle;
}

Bundle parseLaunch(std::string_view manifest, std::string_view payload,
                   std::shared_ptr<const KernelCode> kernel) {
  return consistently([&] {
    Payload ranges(payload);
    return readLaunch(parseManifest(manifest), ranges, std::move(kernel));
  });
}

} // namespace kernlens
