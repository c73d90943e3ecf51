#include "kernlens/Support/ScriptOutline.h"

#include "ByteOrderMark.h"
#include "IncludePath.h"
#include "Notebook.h"
#include "Vendors.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/JuliaText.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace kernlens {
namespace {

/// These make a device array when they are written after a vendor's package.
constexpr llvm::StringLiteral qualifiedMakers[] = {"zeros", "ones", "fill", "rand", "randn"};

bool startsKernels(llvm::StringRef name) {
  return name == "@kernel" || vendorWith(&Vendor::launcher, name) ||
         vendorWith(&Vendor::compiler, name);
}

bool showsGpuUse(llvm::StringRef before, llvm::StringRef name, llvm::StringRef after) {
  // `@cuda.jit` is Python's.
  if (startsKernels(name) || vendorWith(&Vendor::portableBackEnd, name))
    return !after.starts_with(".jit");
  if (llvm::is_contained(qualifiedMakers, name) && before.ends_with("."))
    return llvm::any_of(allVendors(), [&](const Vendor &vendor) {
      return before.drop_back().ends_with(vendor.package);
    });
  // Scripts for statistics have a `roc` of their own.
  const bool narrows = vendorWith(&Vendor::narrowing, name) && name != "roc";
  if (!narrows && (!vendorOfArray(name) || name.ends_with("s")))
    return false;
  before = before.rtrim();
  if (narrows)
    return after.starts_with("(") || after.starts_with(".(") || before.ends_with("|>");
  return !before.ends_with("::") && !before.ends_with("<:") && !before.ends_with("isa");
}

/// The packages in ` A, B.C as D` or ` A: x, y`, which `code` starts with. `.A` is not a package.
std::vector<std::string> importedPackages(llvm::StringRef code) {
  std::vector<std::string> packages;
  do {
    code = code.ltrim();
    if (const llvm::StringRef name = code.take_while(isNameByte); !name.empty())
      packages.push_back(name.str());
    code = code.drop_while(
        [](char c) { return isNameByte(c) || llvm::StringRef(". \t").contains(c); });
  } while (code.consume_front(","));
  return packages;
}

std::optional<std::string> declaredCall(llvm::StringRef comment) {
  comment = comment.ltrim("# \t");
  if (!comment.consume_front("kernlens:"))
    return std::nullopt;
  comment = comment.ltrim();
  if (comment.take_while(isNameByte) != "check")
    return std::nullopt;
  return comment.drop_while(isNameByte).trim().str();
}

/// Adds what `code` shows, which is `text` with or without its strings and comments.
void readCode(const std::filesystem::path &path, llvm::StringRef code, llvm::StringRef text,
              ScriptOutline &outline) {
  llvm::StringRef rest = code;
  rest = withoutByteOrderMark(rest);
  while (!rest.empty()) {
    const llvm::StringRef before = code.drop_back(rest.size());
    const std::size_t sigil = rest.starts_with("@") ? 1 : 0;
    const std::size_t length = sigil + rest.drop_front(sigil).take_while(isNameByte).size();
    const llvm::StringRef name = rest.take_front(std::max<std::size_t>(length, 1));
    rest = rest.drop_front(name.size());
    outline.usesGpu = outline.usesGpu || showsGpuUse(before, name, rest);
    if (!outline.firstLauncher && startsKernels(name))
      outline.firstLauncher = before.size();
    if (name == "using" || name == "import")
      llvm::append_range(outline.imports, importedPackages(rest));
    if (name == "include" || name == "includet")
      readInclude(path.parent_path(), before, rest, text.take_back(rest.size()), outline);
    if (name == "PROGRAM_FILE" || name == "@main")
      outline.hasEntryPoint = true;
  }
}

ScriptOutline outlineNotebook(const std::filesystem::path &path, std::string_view bytes) {
  ScriptOutline outline;
  try {
    for (const NotebookCell &cell : codeCells(path, bytes)) {
      const ScriptOutline part = outlineScript(cell.path, cell.code);
      outline.usesGpu = outline.usesGpu || part.usesGpu;
      llvm::append_range(outline.includes, part.includes);
      llvm::append_range(outline.imports, part.imports);
      llvm::append_range(outline.computedIncludes, part.computedIncludes);
    }
  } catch (const Error &) {
    // A damaged notebook that mentions the GPU is selected, so that its check says what is wrong.
    ScriptOutline raw;
    if (!isForeignNotebook(bytes))
      readCode(path, bytes, bytes, raw);
    outline.usesGpu = raw.usesGpu;
  }
  return outline;
}

} // namespace

bool isJuliaFile(const std::string &path) {
  return llvm::StringRef(path).ends_with_insensitive(".jl");
}

ScriptOutline outlineScript(const std::filesystem::path &path, std::string_view text) {
  if (isNotebook(path))
    return outlineNotebook(path, text);
  const JuliaText scanned = scanJulia(text);
  ScriptOutline outline;
  for (const Span &comment : scanned.lineComments)
    if (auto call = declaredCall(llvm::StringRef(text).slice(comment.begin, comment.end)))
      outline.checkComments.push_back({std::move(*call), comment.begin});
  outline.usesGpu = !outline.checkComments.empty();
  // After a stray quote, what looks like a string may be the launch. The check reports the quote.
  readCode(path, scanned.unterminated ? text : std::string_view(scanned.code), text, outline);
  return outline;
}

} // namespace kernlens
