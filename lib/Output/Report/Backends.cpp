// Kernels that were judged for several back ends.
#include "Core/Support/Format.h"
#include "Core/Support/Vendors.h"
#include "Formats.h"
#include "kernlens/Support/Text.h"

#include <algorithm>

namespace kernlens {
namespace {

/// A longer table leaves out the kernels that are valid everywhere.
constexpr std::size_t mostRows = 30;
constexpr std::size_t longestSignature = 100;

std::string cell(std::string_view text) { return formatted("{:<11}", text); }

std::string rowText(const KernelRow &row, const std::vector<std::string_view> &backends,
                    const Painter &paint) {
  std::string text;
  for (const std::string_view backend : backends) {
    const auto entry = std::ranges::find(row.entries, backend, &Kernel::backend);
    text += entry == row.entries.end()
                ? cell("-")
                : paint((*entry)->status == KernelStatus::Valid ? Style::Good : Style::Error,
                        cell(statusName((*entry)->status)));
  }
  return text + printable(shortened(row.entries.front()->signature, longestSignature)) + "\n";
}

} // namespace

std::vector<KernelRow> kernelRows(const Report &report) {
  std::vector<KernelRow> rows;
  for (const Kernel &kernel : report.kernels) {
    // The entries of one kernel follow each other.
    const auto isTwin = [&](const Kernel *other) {
      return other->input == kernel.input && other->signature == kernel.signature &&
             other->backend != kernel.backend;
    };
    KernelRow &row = !rows.empty() && std::ranges::all_of(rows.back().entries, isTwin)
                         ? rows.back()
                         : rows.emplace_back();
    row.entries.push_back(&kernel);
    if (row.status != KernelStatus::Invalid && kernel.status != KernelStatus::Valid)
      row.status = kernel.status;
  }
  return rows;
}

std::string backendTable(const Report &report, const RenderOptions &options) {
  const std::vector<KernelRow> rows = kernelRows(report);
  if (rows.size() == report.kernels.size())
    return "";
  std::vector<std::string_view> backends;
  for (const Vendor &vendor : allVendors())
    if (std::ranges::count(report.kernels, vendor.name, &Kernel::backend) > 0)
      backends.push_back(vendor.name);
  const Painter paint{options.color};
  std::string text;
  std::ranges::for_each(backends, [&](std::string_view backend) { text += cell(backend); });
  text = paint(Style::Strong, text + "kernel") + "\n";
  std::size_t hidden = 0;
  for (const KernelRow &row : rows)
    if (row.status == KernelStatus::Valid && rows.size() > mostRows && !options.all)
      ++hidden;
    else
      text += rowText(row, backends, paint);
  if (hidden > 0)
    text +=
        formatted("… and {} with no error on any (--all shows them)\n", counted(hidden, "kernel"));
  return text + "\n";
}

} // namespace kernlens
